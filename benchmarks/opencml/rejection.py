"""Known or unknown, after each round."""

from collections import defaultdict

import numpy as np
from sklearn.metrics import f1_score, matthews_corrcoef, precision_score, recall_score

from benchmarks.opencml import published
from benchmarks.opencml.baselines import doc, msp
from benchmarks.opencml.study import DEFAULT, Learner, Lines, Study
from benchmarks.protocols.data import NO_CLASS

SHARES = (0.25, 0.5, 0.75)
TITLES = ("accuracy", "F1 unknown", "F1 known")


def rejection(study: Study) -> Lines:
    """Rejection after each round, and the mean of the rounds, with a share of the rows unknown."""
    baselines = {
        name: [train(study, classes) for classes in study.rounds]
        for name, train in (("MSP", msp), ("DOC", doc))
    }
    for share in SHARES:
        tests = [study.test_rows(classes, share) for classes in study.rounds]
        verdicts = {
            learner.method: [
                np.array([answer.label or NO_CLASS for answer in answers], object)
                for answers in study.answers(learner, share)
            ]
            for learner in (Learner(), DEFAULT)
        }
        for name, judges in baselines.items():
            verdicts[name] = [judge(rows) for judge, rows in zip(judges, tests, strict=True)]

        runs = defaultdict(list)
        for figures in published.REJECTION[study.data.name][share]:
            runs["published"].append(dict(zip(TITLES, figures, strict=True)))
        for name, by_round in verdicts.items():
            for classes, rows, given in zip(study.rounds, tests, by_round, strict=True):
                runs[name].append(_figures(rows.labels, given, classes))
        for name, run in runs.items():
            mean = {title: np.mean([figures[title] for figures in run]) for title in run[0]}
            for number, figures in [*enumerate(run, 1), ("mean", mean)]:
                yield {"unknown": f"{share:.0%}", "method": name, "round": number}, figures


def _figures(labels: np.ndarray, verdicts: np.ndarray, classes: list[str]) -> dict[str, float]:
    unknown, rejected = ~np.isin(labels, classes), verdicts == NO_CLASS
    truths = np.where(unknown, NO_CLASS, labels)
    recall, specificity = recall_score(unknown, rejected), recall_score(~unknown, ~rejected)
    figures = {
        "accuracy": np.mean(truths == verdicts),
        "F1 unknown": f1_score(unknown, rejected),
        "F1 known": f1_score(truths, verdicts, labels=classes, average="macro", zero_division=0),
        "MCC": matthews_corrcoef(unknown, rejected),
        "sqrt(P x R)": np.sqrt(precision_score(unknown, rejected, zero_division=0) * recall),
        "sqrt(R x S)": np.sqrt(recall * specificity),
    }
    return {title: 100 * value for title, value in figures.items()}
