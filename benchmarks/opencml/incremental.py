"""Accuracy as classes arrive over four rounds."""

from statistics import fmean

import numpy as np

from benchmarks.opencml import published
from benchmarks.opencml.study import DEFAULT, Learner, Lines, Study
from benchmarks.protocols.discovering import agreement

ABLATIONS = {
    "whole, K = 250": Learner(memory=250),
    "no distillation, K = 250": Learner(memory=250, distils=False),
    "no memory": Learner(memory=0),
    "neither": Learner(memory=0, distils=False),
}


def incremental(study: Study) -> Lines:
    """Accuracy of `best`: the mean over rounds at each memory size, and the last round at 1500."""
    name = study.data.name
    yield (
        {"method": "published", "labels": ""},
        (
            {
                f"K = {k}": mean
                for k, mean in zip(published.MEMORIES, published.ACCURACY[name], strict=True)
            }
            | {"last round": published.LAST_ROUND[name]}
        ),
    )
    for method in ("opencml", DEFAULT.method):
        for discovered in (False, True):
            runs = {
                k: _accuracies(study, Learner(method, k, discovered)) for k in published.MEMORIES
            }
            figures = {f"K = {k}": fmean(run) for k, run in runs.items()}
            figures["last round"] = runs[published.MEMORIES[-1]][-1]
            if method == DEFAULT.method:
                figures["all kept"] = fmean(_accuracies(study, Learner(method, None, discovered)))
            yield {"method": method, "labels": "discovered" if discovered else "true"}, figures


def ablations(study: Study) -> Lines:
    """Accuracy of `best` with true labels, without one part or both."""
    for title, learner in ABLATIONS.items():
        yield {"opencml": title}, _by_round(study, learner)


def rounds(study: Study) -> Lines:
    """Accuracy of `best` with true labels and the default memory, to try encoders and settings."""
    yield {}, _by_round(study, Learner())


def _by_round(study: Study, learner: Learner) -> dict[str, float]:
    run = _accuracies(study, learner)
    return {f"round {number}": one for number, one in enumerate(run, 1)} | {"mean": fmean(run)}


def _accuracies(study: Study, learner: Learner) -> list[float]:
    accuracies = []
    for classes, answers in zip(study.rounds, study.answers(learner), strict=True):
        truths, bests = study.test_rows(classes).labels, [answer.best for answer in answers]
        if learner.discovered:  # under the best one-to-one matching of classes
            accuracies.append(agreement(truths, bests)["accuracy"])
        else:
            accuracies.append(100 * np.mean(truths == bests))
    return accuracies
