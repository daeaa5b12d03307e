"""Pictures of no class, for what the paper does not foresee: a task of one class alone.

With nothing to tell that class from, a convolutional network learns to lean to its code whatever
it sees. These negatives (the setting `decoys`) have its strokes and shades, but not its shape.
"""

from collections.abc import Sequence

import numpy as np

from newkind.arrays import Floats
from newkind.encoders.pictures.pixels import to_pixels, to_vectors

TILES_A_SIDE = 4


def scrambled(vectors: Floats, shape: Sequence[int], seed: int) -> Floats:
    """Each picture turned, with its colours swapped and its tiles shuffled."""
    random = np.random.default_rng(seed)
    side, _, channels = shape
    tile = side // TILES_A_SIDE
    pictures = to_pixels(vectors, shape)
    for picture in pictures:
        turned = np.rot90(picture, int(random.integers(4)))[..., random.permutation(channels)]
        grid = turned.reshape(TILES_A_SIDE, tile, TILES_A_SIDE, tile, channels).swapaxes(1, 2)
        tiles = random.permutation(grid.reshape(-1, tile, tile, channels))
        picture[:] = tiles.reshape(grid.shape).swapaxes(1, 2).reshape(shape)
    return to_vectors(pictures)
