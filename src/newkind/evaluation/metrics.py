"""Score predictions against the truth, with "unknown" as one more right answer."""

import base64
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from newkind.arrays import Flags, Floats
from newkind.errors import NewkindError
from newkind.evaluation import confidence
from newkind.evaluation.confidence import CurvePoint, Interval, interval
from newkind.items.labels import Label
from newkind.results import Prediction

SURE = 0.8  # a held-out example that another class claims this firmly looks mislabelled
SCORE_BINS = np.linspace(0, 1.2, 31)


@dataclass(frozen=True, slots=True)
class Outcome:
    row: int
    """The row's place in the input, from 1; in an estimate, the example's number."""
    item: str
    truths: list[Label]
    """The classes that apply. None does to an unknown row."""
    prediction: Prediction
    thumbnail: Callable[[], bytes] | None = field(default=None, repr=False, compare=False)
    """For a picture, makes a small JPEG of it."""

    @property
    def truth(self) -> Label | None:
        """The first of them, which in a plain model is the only one."""
        return self.truths[0] if self.truths else None

    @property
    def right(self) -> bool:
        return set(self.prediction.labels) == set(self.truths)

    @property
    def claims(self) -> list[tuple[float, bool]]:
        """For each label given, or else for the best class: its confidence, and if it applies."""
        made = self.prediction
        if made.labels in ([], [made.best]):
            return [(made.confidence, made.best in self.truths)]
        chances = dict(made.ranking)
        return [(chances[label], label in self.truths) for label in made.labels]

    @property
    def mix_ups(self) -> list[tuple[Label | None, Label | None]]:
        """Each class that was missed, with each that was given in its place."""
        missed = [label for label in self.truths if label not in self.prediction.labels]
        extra = [label for label in self.prediction.labels if label not in self.truths]
        return [] if self.right else list(product(_or_unknown(missed), _or_unknown(extra)))

    def as_json(self) -> dict[str, Any]:
        known = {"row": self.row, "item": self.item, "truth": self.truth, "truths": self.truths}
        return known | self.prediction.as_json()

    def base64_thumbnail(self) -> str | None:
        """None also for a picture that has gone since the evaluation."""
        try:
            return base64.b64encode(self.thumbnail()).decode() if self.thumbnail else None
        except NewkindError:
            return None


@dataclass(frozen=True)
class ClassFigures:
    label: Label | None
    """None for unknown."""
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    truth: Label | None
    predicted: Label | None
    rows: int


@dataclass(frozen=True)
class Figures:
    """A figure is None where the rows cannot give it, such as AUROC with no unknown row."""

    rows: int
    skipped: int
    """Rows with an empty label; in an estimate, examples that are alone in their class."""
    estimated: bool
    multi_label: bool
    accuracy: float
    """The share of rows whose `labels` are exactly right, be they classes or none."""
    answered: float
    """The share of rows whose `label` is a class."""
    answered_interval: Interval
    """Like every interval here, it holds the true share with 95% confidence."""
    precision: float | None
    """The share of the labels given that are right."""
    precision_interval: Interval | None
    best_accuracy: float | None
    """The share of known rows whose `best` is right."""
    known_rejected: float | None
    micro_f1: float | None
    """Over all pairs of a row and a class."""
    macro_f1: float
    known_f1: float | None
    unknown_f1: float | None
    auroc: float | None
    """Of the score, known against unknown."""
    mcc: float | None
    """Matthews correlation of the verdict, known against unknown."""
    calibration_error: float
    """The mean gap between confidence and accuracy, over ten bins. An unknown row is wrong."""
    curve: list[CurvePoint] = field(repr=False)
    """Precision against the share answered, were only confidence to decide. With several labels,
    a share of the labels given, in which an unanswered row counts as one."""
    classes: list[ClassFigures] = field(repr=False)
    confusions: list[Confusion] = field(repr=False)
    """Commonest first."""


@dataclass(frozen=True)
class Evaluation(Figures):
    threshold: float = field(repr=False)
    outcomes: list[Outcome] = field(repr=False)

    @property
    def wrong(self) -> list[Outcome]:
        """The most confident mistakes first."""
        mistakes = [one for one in self.outcomes if not one.right]
        return sorted(mistakes, key=lambda one: -_surest_wrong(one))

    @property
    def mislabelled(self) -> list[Outcome]:
        """Rows that another class claims so firmly that their label deserves a second look."""
        return [one for one in self.wrong if one.prediction.labels and _surest_wrong(one) >= SURE]

    @property
    def headlines(self) -> list[tuple[str, str]]:
        """(name, value) of each figure that the rows can give."""
        several = self.multi_label
        figures = [
            ("Micro-F1", self.micro_f1 if several else None, ".1%", None),
            (
                "Rows with just the right labels" if several else "Accuracy, unknown included",
                self.accuracy,
                ".1%",
                None,
            ),
            ("Answered", self.answered, ".1%", self.answered_interval),
            (
                f"Precision of the {'labels' if several else 'answered'}",
                self.precision,
                ".1%",
                self.precision_interval,
            ),
            *(
                (
                    f"Precision of the surest {one.answered:.0%}",
                    one.precision,
                    ".1%",
                    one.precision_interval,
                )
                for one in self.curve_at(0.5, 0.8)
            ),
            ("Accuracy of best, on known rows", self.best_accuracy, ".1%", None),
            ("Known rows rejected", self.known_rejected, ".1%", None),
            ("Macro-F1", self.macro_f1, ".1%", None),
            ("F1, known classes", self.known_f1, ".1%", None),
            ("F1, unknown", self.unknown_f1, ".1%", None),
            ("AUROC, known against unknown", self.auroc, ".3f", None),
            ("MCC, known against unknown", self.mcc, ".3f", None),
            ("Calibration error", self.calibration_error, ".3f", None),
        ]
        return [
            (name, format(value, spec) + (" ({:.1%} to {:.1%})".format(*bounds) if bounds else ""))
            for name, value, spec, bounds in figures
            if value is not None
        ]

    def curve_at(self, *shares: float) -> list[CurvePoint]:
        """The curve's first point that answers each share, without repeats."""
        points = (next(one for one in self.curve if one.answered >= share) for share in shares)
        return list(dict.fromkeys(points))

    def as_json(self, most_wrong: int | None = None) -> dict[str, Any]:
        figures = {one.name: getattr(self, one.name) for one in fields(self) if one.repr}
        return figures | {
            "curve": [asdict(one) for one in self.curve],
            "classes": [asdict(one) for one in self.classes],
            "confusions": [asdict(one) for one in self.confusions],
            "wrong": [one.as_json() for one in self.wrong[:most_wrong]],
            "mislabelled": [one.row for one in self.mislabelled],
        }

    def html(self) -> str:
        """A report that needs no other file."""
        import jinja2

        known = [one for one in self.outcomes if one.truth is not None]
        unknown = [one for one in self.outcomes if one.truth is None]
        shares = {}
        for kind, outcomes in (("known", known), ("unknown", unknown)):
            if outcomes:
                scores = np.clip([one.prediction.score for one in outcomes], *SCORE_BINS[[0, -1]])
                shares[kind] = np.histogram(scores, SCORE_BINS)[0] / len(outcomes)
        tallest = max(bars.max() for bars in shares.values())

        claims = _confidences(self.outcomes)
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
        template = Path(__file__).with_name("report.html").read_text("utf-8")
        return environment.from_string(template).render(
            evaluation=self,
            histograms={kind: (bars / tallest).tolist() for kind, bars in shares.items()},
            top_score=SCORE_BINS[-1],
            reliability=confidence.reliability(*claims),
            answered=sum(len(one.prediction.labels) for one in self.outcomes) / len(claims[0]),
        )


def evaluate(
    outcomes: Sequence[Outcome],
    threshold: float,
    *,
    estimated: bool,
    skipped: int,
    multi_label: bool = False,
) -> Evaluation:
    from sklearn.metrics import matthews_corrcoef, roc_auc_score  # slow to import

    pairs = Counter(pair for one in outcomes for pair in one.mix_ups)
    classes = _class_figures(outcomes)
    known = [one for one in outcomes if one.truth is not None]
    is_known = [one.truth is not None for one in outcomes]
    has_unknown = len(known) < len(outcomes)
    if not has_unknown:  # rejections then count against their classes alone
        classes = [figures for figures in classes if figures.label is not None]

    given = [label in one.truths for one in outcomes for label in one.prediction.labels]
    answered = sum(one.prediction.label is not None for one in outcomes)
    due = sum(len(one.truths) for one in outcomes)
    confidences, right = _confidences(outcomes)
    auroc = mcc = None
    if known and has_unknown:
        auroc = float(roc_auc_score(is_known, [one.prediction.score for one in outcomes]))
        accepted = [one.prediction.label is not None for one in outcomes]
        mcc = float(matthews_corrcoef(is_known, accepted))
    return Evaluation(
        rows=len(outcomes),
        skipped=skipped,
        estimated=estimated,
        multi_label=multi_label,
        accuracy=fmean(one.right for one in outcomes),
        answered=answered / len(outcomes),
        answered_interval=interval(answered, len(outcomes)),
        precision=_mean(given),
        precision_interval=interval(sum(given), len(given)) if given else None,
        best_accuracy=_mean([one.prediction.best in one.truths for one in known]),
        known_rejected=_mean([one.prediction.label is None for one in known]),
        micro_f1=2 * sum(given) / (len(given) + due) if given or due else None,
        macro_f1=fmean(figures.f1 for figures in classes),
        known_f1=_mean([figures.f1 for figures in classes if figures.label is not None]),
        unknown_f1=_mean([figures.f1 for figures in classes if figures.label is None]),
        auroc=auroc,
        mcc=mcc,
        calibration_error=confidence.calibration_error(confidences, right),
        curve=confidence.precision_curve(confidences, right),
        classes=classes,
        confusions=[Confusion(*pair, rows) for pair, rows in pairs.most_common()],
        threshold=threshold,
        outcomes=list(outcomes),
    )


def _confidences(outcomes: Sequence[Outcome]) -> tuple[Floats, Flags]:
    confidences, right = zip(*(claim for one in outcomes for claim in one.claims), strict=True)
    return np.array(confidences, np.float32), np.array(right)


def _surest_wrong(outcome: Outcome) -> float:
    """The confidence of its wrong label, or of its best class if it has no label."""
    labelled = bool(outcome.prediction.labels)
    return max((sure for sure, right in outcome.claims if not (right and labelled)), default=0)


def _class_figures(outcomes: Sequence[Outcome]) -> list[ClassFigures]:
    due, given, hits = (Counter[Label | None]() for _ in range(3))
    for one in outcomes:
        truths, labels = {*_or_unknown(one.truths)}, {*_or_unknown(one.prediction.labels)}
        due.update(truths)
        given.update(labels)
        hits.update(truths & labels)
    return [
        ClassFigures(
            label,
            due[label],
            hits[label] / max(given[label], 1),
            hits[label] / max(due[label], 1),
            2 * hits[label] / (given[label] + due[label]),
        )
        for label in sorted(due | given, key=lambda label: (label is None, label))
    ]


def _or_unknown(labels: list[Label]) -> Sequence[Label | None]:
    return labels or [None]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
