"""A picture encoder with no pretrained weights: it learns its filters from the first pictures."""

import hashlib
from collections.abc import Sequence

import numpy as np

from newkind import progress
from newkind.arrays import Floats, from_arrays, to_arrays
from newkind.encoders.base import FILTERS, Encoder, Identity
from newkind.encoders.pictures.filters.fitting import Filters, fit
from newkind.encoders.pictures.filters.network import SIDE
from newkind.encoders.pictures.on_onnx import PictureEncoder, square
from newkind.encoders.sessions import on_all_cores
from newkind.errors import EncoderError, InputError
from newkind.items.pictures import Picture

FEWEST_PICTURES = 10
MOST_PICTURES = 1000


class Unfitted(Encoder):
    @property
    def identity(self) -> Identity:
        return Identity(FILTERS, "", kind="picture")

    def encode(self, items: Sequence[Picture]) -> Floats:
        raise EncoderError("the filters have not been learned yet")

    def fitted_to(self, items: Sequence[Picture]) -> Encoder:
        distinct = {picture.digest: picture for picture in items}
        if len(distinct) < FEWEST_PICTURES:
            raise InputError(
                f"the filters are learned from a model's first pictures, which must be at least "
                f"{FEWEST_PICTURES} different ones, not {len(distinct)}"
            )
        # By digest: a fair sample, and the same one whatever the order of the pictures.
        sample = [distinct[digest] for digest in sorted(distinct)[:MOST_PICTURES]]
        with progress.task("Learning filters"):
            filters = fit(np.concatenate(on_all_cores(lambda one: square(one, SIDE), sample)))
        state = to_arrays(filters)
        digest = hashlib.sha256(b"".join(state[name].tobytes() for name in sorted(state)))
        return restore(Identity(FILTERS, digest.hexdigest(), kind="picture", state=state))


def restore(identity: Identity) -> Encoder:
    if not identity.fingerprint:
        return Unfitted()
    return PictureEncoder(identity, from_arrays(Filters, identity.state).graph())
