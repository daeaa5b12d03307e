"""Choose the kernel that suits a training set, by the leave-one-out errors of small fits."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats
from newkind.encoders.encoded import Encoded
from newkind.methods import parameters
from newkind.methods.base import TrainingSet
from newkind.methods.kernel.fields import FieldWeights, Parts
from newkind.methods.kernel.ridge import ExactFit
from newkind.methods.kernel.similarity import Similarity

TEXT_SAMPLE = 2000  # plain texts; with no more than these, the usual kernel is kept
RECORD_SAMPLE = 800
FEWEST_RECORDS = 10
MOST_TEXTS, MOST_CATEGORIES = 4, 12  # the fields whose weights are tried
LEAST_SAY = 12  # bytes of words, on average, for a field to be a text


def choose(training: TrainingSet, items: Encoded) -> tuple[Similarity, Similarity | None]:
    """The likeness of texts, and of whole records where categories add to it."""
    tuned, several = parameters.TUNED, parameters.SEVERAL
    similarity = Similarity(tuned.ngram_weight)
    if training.multi_label:
        similarity = Similarity(several.ngram_weight, several.falloff)
    records = np.flatnonzero([bool(fields) for fields in items.fields or ()])[:RECORD_SAMPLE]
    if len(records):
        return _for_records(similarity, items[records], training.targets[records])
    if len(training) <= TEXT_SAMPLE or items.texts is None or training.multi_label:
        return similarity, None

    # N-grams count for more where the encoder is weak.
    sample, targets = items[:TEXT_SAMPLE], training.targets[:TEXT_SAMPLE]
    wordier = Similarity(tuned.high_ngram_weight)
    usual, high = (
        np.mean(
            ExactFit(sample, targets, one, tuned.ridge).leave_one_out().argmax(axis=1)
            == training.class_indices[:TEXT_SAMPLE]
        )
        for one in (similarity, wordier)
    )
    return wordier if high - usual >= tuned.least_ngram_gain else similarity, None


def _for_records(
    usual: Similarity, records: Encoded, targets: csr_array
) -> tuple[Similarity, Similarity | None]:
    """One pass over the weights, each of which moves only for a clear gain."""
    tuned = parameters.RECORDS
    fields, texts, categories = _survey(Parts.of(records))
    search = _Search(records, targets, replace(usual, fields=fields), parameters.TUNED.ridge)
    if len(records) < FEWEST_RECORDS:
        return search.best, None
    search.try_all(
        (replace(search.best, ngram_weight=usual.ngram_weight * n) for n in (3, 10)),
        tuned.text_margin,
    )
    steps = (tuned.step**-3, 1 / tuned.step, tuned.step)
    for index in texts if len(texts) > 1 else ():
        for part in ("meaning", "wording"):
            moves = (_with(search.best, part, index, n) for n in steps)
            search.try_all(moves, tuned.text_margin)
    topic = search.best
    if not categories:
        return topic, None
    search = _Search(records, targets, topic, tuned.ranking_ridge)
    for index in categories:
        search.try_all([_with(search.best, "value", index, tuned.value)], tuned.category_margin)
    return topic, None if search.best is topic else search.best


def _survey(parts: Parts) -> tuple[FieldWeights, list[int], list[int]]:
    """First weights, and the places of the texts and of the categories that are worth a trial."""
    names, columns = np.unique(np.array(parts.names, str), return_inverse=True)
    says, recurring, repeats = np.zeros((3, len(names)), np.float32)
    for index in range(len(names)):
        _, counts = np.unique(parts.hashes[columns == index], return_counts=True)
        says[index] = parts.says[columns == index].mean()
        # By value, so that a flood does not make a category of the subject.
        recurring[index], repeats[index] = np.mean(counts > 1), np.sum(counts - 1)
    counted = recurring < 0.5
    worded = counted & (says >= LEAST_SAY)
    if not worded.any():  # some field must tell the topic
        counted |= says >= says.max() / 2
    by_say, weights = np.argsort(-says, kind="stable").tolist(), counted.astype(np.float32)
    free = worded & (repeats < np.bincount(columns) / 2)
    texts = [index for index in by_say if free[index]]
    categories = [
        index
        for index in np.argsort(-repeats, kind="stable").tolist()
        if not free[index] and repeats[index] >= FEWEST_RECORDS / 2
    ]
    fields = FieldWeights(names, weights, weights, 0 * weights, says)
    return fields, texts[:MOST_TEXTS], categories[:MOST_CATEGORIES]


def _with(similarity: Similarity, part: str, index: int, weight: float) -> Similarity:
    weights = getattr(similarity.fields, part).copy()
    weights[index] = weight
    return replace(similarity, fields=replace(similarity.fields, **{part: weights}))


class _Search:
    def __init__(
        self, records: Encoded, targets: csr_array, start: Similarity, ridge: float
    ) -> None:
        self._records, self._targets, self._ridge = records, targets, ridge
        self.best, self._errors = start, self._errors_of(start)

    def try_all(self, candidates: Iterable[Similarity], margin: float) -> None:
        """Take each that lowers the error by so many standard errors."""
        for candidate in list(candidates):
            gains = self._errors - (errors := self._errors_of(candidate))
            if gains.mean() > margin * gains.std() / np.sqrt(len(gains)) + 1e-4:
                self.best, self._errors = candidate, errors

    def _errors_of(self, similarity: Similarity) -> Floats:
        scores = ExactFit(self._records, self._targets, similarity, self._ridge).leave_one_out()
        return np.asarray(np.square(scores - self._targets.toarray()).sum(axis=1))
