"""Encode the names of classes, each of which counts as one more example."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from newkind.arrays import Floats
from newkind.encoders import Encoder
from newkind.encoders.encoded import Encoded
from newkind.items.cleaning import tidy
from newkind.items.labels import Label, spoken
from newkind.methods import Names

_latest: WeakKeyDictionary[Encoder, dict[str, Floats]] = WeakKeyDictionary()


def encode_names(
    labels: Sequence[Label], encoder: Encoder, descriptions: Mapping[Label, str | None] = {}
) -> Names | None:
    """`descriptions` are by label. A number is no name, but it may have a description."""
    names, class_indices = [], []
    for class_index, label in enumerate(labels):
        texts = [spoken(label)] if isinstance(label, str) else []
        if description := descriptions.get(label):
            texts.append(tidy(": ".join([*texts, description])))
        names += texts
        class_indices += [class_index] * len(texts)
    if not names:
        return None
    # Every change asks again, and most names are the same as at the last.
    known = _latest.get(encoder, {})
    if new := [name for name in names if name not in known]:
        known = known | dict(zip(new, encoder.encode(new), strict=True))
    _latest[encoder] = {name: known[name] for name in names}
    return Names(Encoded(np.stack([known[name] for name in names]), names), np.array(class_indices))
