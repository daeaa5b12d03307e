"""Encode the names of classes, each of which counts as one more example."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from newkind.arrays import Floats
from newkind.encoders import Encoder
from newkind.encoders.encoded import Encoded
from newkind.items.labels import Label, spoken

_latest: WeakKeyDictionary[Encoder, dict[str, Floats]] = WeakKeyDictionary()


def encode_names(labels: Sequence[Label], encoder: Encoder) -> Encoded | None:
    names = [spoken(label) for label in labels if isinstance(label, str)]
    if not names:
        return None
    # Every change asks again, and most names are the same as at the last.
    known = _latest.get(encoder, {})
    if new := [name for name in names if name not in known]:
        known = known | dict(zip(new, encoder.encode(new), strict=True))
    _latest[encoder] = {name: known[name] for name in names}
    return Encoded(np.stack([known[name] for name in names]), names)
