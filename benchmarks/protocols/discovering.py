"""Protocols in which classes are found among the unknowns."""

from collections import Counter

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.protocols.classifying import Figures, Start, best, learned
from benchmarks.protocols.data import Dataset
from benchmarks.protocols.names import name_figures
from newkind import Model

ITEMS_READ = 10


def reviewer(start: Start, data: Dataset, seed: int) -> Figures:
    """The whole loop, with a simulated reviewer: 40% of the classes known, the rest in 3 rounds."""
    random = np.random.RandomState(seed)
    known, later = np.split(
        random.permutation(data.train.classes), [round(0.4 * len(data.train.classes))]
    )
    examples, unlearned = data.train.of(known.tolist()).draw(0.5, random)
    truth = dict(zip(data.train.items, data.train.labels, strict=True))
    model = learned(start, examples)

    thirds = np.array_split(random.permutation(len(unlearned)), 3)
    for classes, third in zip(np.array_split(later, 3), thirds, strict=True):
        model.collect(
            random.permutation((data.train.of(classes.tolist()) + unlearned[third]).items)
        )
        accepted = []
        for proposal in model.discover()[: 2 * len(classes)]:
            read = [truth[item] for item in proposal.items[:ITEMS_READ]]
            [(label, count)] = Counter(read).most_common(1)
            if count >= len(read) / 2:
                model.proposals.rename(proposal.id, label)
                accepted.append(proposal.id)
        if accepted:
            model.accept(accepted)
    return {
        "accuracy": 100 * np.mean(best(model, data.in_scope) == data.in_scope.labels),
        "new classes found": 100 * np.isin(later, model.classes).mean(),
    }


def unattended(start: Start, data: Dataset, seed: int) -> Figures:
    """75% of the classes known from a tenth of their rows; every proposal accepted as it is."""
    known = data.known(0.75, seed)
    examples, rest = data.train.of(known).draw(0.1, np.random.RandomState(seed))
    model = learned(start, examples)
    model.collect((rest + data.train.of(sorted(set(data.train.classes) - set(known)))).items)
    proposals = model.discover()
    if proposals:
        model.accept([proposal.id for proposal in proposals])
    figures = agreement(data.in_scope.labels, best(model, data.in_scope))
    figures["classes"] = len(model.classes)
    if isinstance(model, Model):
        figures |= name_figures([proposal for proposal in proposals if proposal.new], data.train)
    return figures


def unlabelled(start: Start, data: Dataset, seed: int) -> Figures:
    """No labels at all: group the train rows. A row left out goes to its likeliest group."""
    model = start()
    model.collect(data.train.items)
    proposals = model.discover()
    model.accept([proposal.id for proposal in proposals])
    groups = {item: proposal.name for proposal in proposals for item in proposal.items}
    fallbacks = zip(data.train.items, best(model, data.train), strict=True)
    figures = agreement(data.train.labels, [groups.get(item, other) for item, other in fallbacks])
    figures["classes"] = len(proposals)
    return figures | (name_figures(proposals, data.train) if isinstance(model, Model) else {})


def agreement(truths: np.ndarray, groups: np.ndarray) -> Figures:
    table = contingency_matrix(truths, groups)
    return {
        "accuracy": 100 * table[linear_sum_assignment(-table)].sum() / len(truths),
        "NMI": 100 * normalized_mutual_info_score(truths, groups),
        "adjusted Rand": 100 * adjusted_rand_score(truths, groups),
    }
