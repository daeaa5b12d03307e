"""Choose the kernel that suits a training set, by the leave-one-out errors of small fits."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.encoders.parts import Parts
from newkind.methods import parameters
from newkind.methods.base import TrainingSet, one_hot
from newkind.methods.kernel.fields import FieldWeights
from newkind.methods.kernel.ridge import ExactFit
from newkind.methods.kernel.similarity import Similarity

TEXT_SAMPLE = 2000  # plain texts; with no more than these, the usual kernel is kept
SURVEYED, FITTED = 10_000, 600  # records whose values are counted, and those in a trial fit
FEWEST_RECORDS = 10
MOST_TEXTS = 4  # fields whose weights are tried
LOW_SCORES = np.linspace(0.05, 0.25, 5)  # quantiles, about where a threshold lies
LEAST_SAY = 12  # bytes of words, on average, for a field to be a text


def choose(training: TrainingSet, items: Encoded) -> tuple[Similarity, Similarity | None]:
    """The likeness of texts, and of whole records where categories add to it."""
    tuned, several = parameters.TUNED, parameters.SEVERAL
    similarity = Similarity(tuned.ngram_weight)
    if training.multi_label:
        similarity = Similarity(several.ngram_weight, several.falloff)
    records = np.flatnonzero([bool(fields) for fields in items.fields or ()])[:SURVEYED]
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
    fields, texts, strengths = _survey(records.parts, targets)
    records, targets = records[:FITTED], targets[:FITTED]
    search = _Search(records, targets, replace(usual, fields=fields), parameters.TUNED.ridge)
    if len(records) < FEWEST_RECORDS:
        return search.best, None
    search.try_all(
        (replace(search.best, ngram_weight=usual.ngram_weight * n) for n in (3, 10)),
    )
    steps = (tuned.step**-3, 1 / tuned.step, tuned.step)
    for index in texts if len(texts) > 1 else ():
        for part in ("meaning", "wording"):
            moves = (_with(search.best, part, index, n) for n in steps)
            search.try_all(moves)
    topic = search.best
    if len(texts) > 1:
        topic = _with(topic, "shortfalls", texts, _shortfalls(topic, texts, records, targets))
    if not strengths.any():
        return topic, None
    search = _Search(records, targets, topic, tuned.ranking_ridge)
    values = tuned.value * np.sqrt(strengths / strengths.sum())
    wholes = (_with(topic, "value", slice(None), values / n) for n in (1, tuned.step))
    search.try_all(wholes)
    return topic, None if search.best is topic else search.best


def _shortfalls(
    topic: Similarity, texts: list[int], records: Encoded, targets: csr_array
) -> Floats:
    """For each of these fields, how far the lower top scores fall short when it is left blank."""
    solved, gaps = ExactFit(records, targets, topic, parameters.TUNED.ridge), []
    usual = np.quantile(solved.leave_one_out().max(axis=1), LOW_SCORES)
    for name in topic.fields.names[texts].tolist():
        rest = [{n: f for n, f in one.items() if n != name} or one for one in records.fields or ()]
        tops = solved.leave_one_out_as(replace(records, fields=rest)).max(axis=1)
        gaps.append(usual.mean() / max(np.quantile(tops, LOW_SCORES).mean(), 1e-3) - 1)
    return np.array(gaps, np.float32).clip(0)


def _survey(parts: Parts, targets: csr_array) -> tuple[FieldWeights, list[int], Floats]:
    """First weights, the places of the free texts, and what each other field's value tells."""
    names, columns = np.unique(np.array(parts.names, str), return_inverse=True)
    says, recurring, repeated, strengths = np.zeros((4, len(names)), np.float32)
    for index in range(len(names)):
        rows = columns == index
        _, values, counts = np.unique(parts.hashes[rows], return_inverse=True, return_counts=True)
        says[index], repeated[index] = parts.says[rows].mean(), 1 - len(counts) / len(values)
        recurring[index] = np.mean(counts > 1)  # by value, so that a flood makes no category
        strengths[index] = _strength(values, targets[parts.owners[rows]])
    counted = recurring < 0.5
    worded = counted & (says >= LEAST_SAY)
    if not worded.any():  # some field must tell the topic
        counted |= says >= says.max() / 2
    free, weights = worded & (repeated < 0.5), counted.astype(np.float32)
    texts = [index for index in np.argsort(-says, kind="stable").tolist() if free[index]]
    fields = FieldWeights(names, weights, weights, 0 * weights, says, 0 * weights)
    return fields, texts[:MOST_TEXTS], strengths * ~free


def _strength(values: Ints, targets: csr_array) -> float:
    """Pearson's chi-squared of value against class, less what chance gives; 0 if it may be that."""
    counts = (one_hot(values, values.max() + 1).T @ targets)[np.bincount(values) > 1].toarray()
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if min(counts.shape) < 2:
        return 0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    excess = float((np.square(counts - expected) / expected).sum()) - freedom
    return excess if excess > parameters.RECORDS.category_margin * np.sqrt(2 * freedom) else 0


def _with(
    similarity: Similarity, part: str, index: int | list[int] | slice, weight: float | Floats
) -> Similarity:
    weights = getattr(similarity.fields, part).copy()
    weights[index] = weight
    return replace(similarity, fields=replace(similarity.fields, **{part: weights}))


class _Search:
    def __init__(
        self, records: Encoded, targets: csr_array, start: Similarity, ridge: float
    ) -> None:
        self._records, self._targets, self._ridge = records, targets, ridge
        self.best, self._errors = start, self._errors_of(start)

    def try_all(self, candidates: Iterable[Similarity]) -> None:
        for candidate in list(candidates):
            gains = self._errors - (errors := self._errors_of(candidate))
            if gains.mean() > parameters.RECORDS.margin * gains.std() / len(gains) ** 0.5 + 1e-4:
                self.best, self._errors = candidate, errors

    def _errors_of(self, similarity: Similarity) -> Floats:
        scores = ExactFit(self._records, self._targets, similarity, self._ridge).leave_one_out()
        return np.asarray(np.square(scores - self._targets.toarray()).sum(axis=1))
