"""The default method as a scikit-learn classifier, for texts, records or vectors.

It calls the method and not `Model`, whose items cannot be vectors, which tidies labels, and whose
database cannot be pickled.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from newkind import encoders
from newkind.arrays import Floats, unit
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.items import Item, checking
from newkind.items.cleaning import digest
from newkind.items.reader import Reader
from newkind.loop.names import encode_names
from newkind.methods import Names, TrainingSet, threshold
from newkind.methods.calibration import softmax
from newkind.methods.kernel import KernelClassifier


class NewkindClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies texts, records, or a (samples, features) array by its rows' directions.

    Texts come as a list or a column. Records are dicts, or the rows of a data frame that has text.

    Args:
        unknown_label: What `predict` gives for an item that fits no class. With None it always
            gives the likeliest class, as scikit-learn's tools expect.
        reject_share: The share of known items that may get `unknown_label`. With None the
            classifier sets its own threshold.
        encoder: For texts, as in `Model`.
    """

    def __init__(
        self,
        *,
        unknown_label: Any = None,
        reject_share: float | None = None,
        encoder: encoders.Choice | None = None,
    ) -> None:
        self.unknown_label = unknown_label
        self.reject_share = reject_share
        self.encoder = encoder

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._learn(X, y, None, first=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add examples. New classes may come at any time, so `classes` is never needed."""
        return self._learn(X, y, classes, first=not hasattr(self, "classes_"))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        scores = self._scores(X)
        best: NDArray[Any] = self._learned[scores.argmax(axis=1)]
        if self.unknown_label is None:
            return best
        if isinstance(self.unknown_label, str) != (best.dtype.kind in "US"):
            best = best.astype(object)  # or NumPy would turn the numbers into strings
        return np.where(scores.max(axis=1) >= self.threshold_, best, self.unknown_label)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """(samples, classes): each class's chance, given that the item is of one of them."""
        scores = self._scores(X)
        odds = softmax(scores, self._classifier.calibration.sharpness).astype(np.float64)
        chances = np.zeros((len(scores), len(self.classes_)))
        chances[:, np.searchsorted(self.classes_, self._learned)] = odds / odds.sum(axis=1)[:, None]
        return chances

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._classifier.scores(self._encode(X, first=False))

    def _learn(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, *, first: bool) -> Self:
        checking.check_share(self.reject_share)
        labels = validate_data(self, y=y, reset=False)
        items = self._encode(X, first=first)
        items = replace(items, vectors=items.vectors.astype(np.float32))
        check_consistent_length(items.vectors, labels)
        check_classification_targets(labels)
        named = [labels, *([] if classes is None else [classes])]
        if not first:
            items, labels = self._items + items, np.concatenate([self._labels, labels])
        every_class = unique_labels(*named, *([] if first else [self.classes_]))
        if self.unknown_label is not None and self.unknown_label in every_class.tolist():
            raise InputError(f"unknown_label {self.unknown_label!r} is also a class")

        self._items: Encoded = items
        self._labels: NDArray[Any] = labels
        self.classes_: NDArray[Any] = every_class
        self._learned, class_indices = np.unique(labels, return_inverse=True)
        # Shuffled by content, so that the order of the rows does not matter.
        keys = [row.tobytes().hex() for row in items.vectors]
        records: list[Item] = [
            {name: one.text for name, one in own.items()} for own in items.fields or ()
        ]
        digests = np.array([digest(record or key) for key, record in zip_longest(keys, records)])
        order = np.lexsort((class_indices, digests))
        numbers = np.arange(len(self._learned))
        self._classifier = KernelClassifier.learn(
            TrainingSet(items[order], order, class_indices[order], numbers, self._names)
        )
        threshold.check_can_tell(self._classifier, self.reject_share)
        self.threshold_ = threshold.for_share(self._classifier, self.reject_share)
        return self

    def _encode(self, X: Any, *, first: bool) -> Encoded:
        items = _items(X, records=not first and bool(self._items.fields))
        if first:
            self.encoder_ = None if items is None else self.encoder or encoders.default_for(items)
            self._reader = Reader.of(items or [])
        if self.encoder_ is None:
            vectors = validate_data(self, X, reset=first, dtype=[np.float64, np.float32])
            # In double precision, a row's scores do not depend on its batch even in the last digit.
            return Encoded(unit(vectors.astype(np.float64)))
        if items is None:
            raise InputError("this classifier learned from texts, so it needs texts or records")
        readings = [self._reader(item) or "" for item in items]
        return Encoded.of(readings, encoders.load(self.encoder_).encode)

    def _names(self) -> Names | None:
        if self.encoder_ is None:
            return None
        return encode_names(self._learned.tolist(), encoders.load(self.encoder_))


def _items(X: Any, *, records: bool) -> list[Item] | None:
    """None for numbers. A lone column is of plain texts, unless `records` are expected."""
    cells = np.asarray(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if cells.ndim == 2 and hasattr(X, "columns") and (records or cells.shape[1] > 1):
        has_text = cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells.flat)
        return checking.as_items(X) if has_text or records else None
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1 or not any(isinstance(cell, str | Mapping) for cell in cells):
        return None
    return checking.as_items(cells)
