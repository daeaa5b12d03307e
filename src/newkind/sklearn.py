"""The default method as a scikit-learn classifier, for texts or vectors.

It calls the method and not `Model`, whose items cannot be vectors, which tidies labels, and whose
database cannot be pickled.
"""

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
from newkind.items import checking
from newkind.items.cleaning import digest, tidy
from newkind.loop.names import encode_names
from newkind.methods import Names, TrainingSet, threshold
from newkind.methods.calibration import softmax
from newkind.methods.kernel import KernelClassifier


class NewkindClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies a list or column of texts, or a (samples, features) array by its rows' directions.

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
        items = Encoded(items.vectors.astype(np.float32), items.texts)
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
        digests = np.array([digest(row.tobytes().hex()) for row in items.vectors])
        order = np.lexsort((class_indices, digests))
        numbers = np.arange(len(self._learned))
        self._classifier = KernelClassifier.learn(
            TrainingSet(items[order], order, class_indices[order], numbers, self._names)
        )
        threshold.check_can_tell(self._classifier, self.reject_share)
        self.threshold_ = threshold.for_share(self._classifier, self.reject_share)
        return self

    def _encode(self, X: Any, *, first: bool) -> Encoded:
        texts = _texts(X)
        if first:
            self.encoder_ = None if texts is None else self.encoder or encoders.default_for(texts)
        if self.encoder_ is None:
            vectors = validate_data(self, X, reset=first, dtype=[np.float64, np.float32])
            # In double precision, a row's scores do not depend on its batch even in the last digit.
            return Encoded(unit(vectors.astype(np.float64)))
        if texts is None:
            raise InputError("this classifier learned from texts, so it needs texts")
        return Encoded(encoders.load(self.encoder_).encode(texts), texts)

    def _names(self) -> Names | None:
        if self.encoder_ is None:
            return None
        return encode_names(self._learned.tolist(), encoders.load(self.encoder_))


def _texts(X: Any) -> list[str] | None:
    """The texts of a list or of a single column; None for anything else."""
    cells = np.asarray(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1 or not any(isinstance(cell, str) for cell in cells):
        return None
    return [tidy(text) for text in checking.as_texts(cells)]
