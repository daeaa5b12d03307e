"""Score predictions against the truth, with "unknown" as one more right answer."""

import base64
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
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
    truth: Label | None
    prediction: Prediction
    thumbnail: Callable[[], bytes] | None = field(default=None, repr=False, compare=False)
    """For a picture, makes a small JPEG of it."""

    def as_json(self) -> dict[str, Any]:
        known = {"row": self.row, "item": self.item, "truth": self.truth}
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
    accuracy: float
    """The share of rows whose `label` is right, be that a class or unknown."""
    answered: float
    """The share of rows whose `label` is a class."""
    answered_interval: Interval
    """Like every interval here, it holds the true share with 95% confidence."""
    precision: float | None
    """The share of the answered rows that are right."""
    precision_interval: Interval | None
    best_accuracy: float | None
    """The share of known rows whose `best` is right."""
    known_rejected: float | None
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
    """Precision against the share answered, were only confidence to decide."""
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
        mistakes = [one for one in self.outcomes if one.prediction.label != one.truth]
        return sorted(mistakes, key=lambda one: -one.prediction.confidence)

    @property
    def mislabelled(self) -> list[Outcome]:
        """Rows that another class claims so firmly that their label deserves a second look."""
        return [
            one
            for one in self.wrong
            if one.prediction.label is not None and one.prediction.confidence >= SURE
        ]

    @property
    def headlines(self) -> list[tuple[str, str]]:
        """(name, value) of each figure that the rows can give."""
        figures = [
            ("Accuracy, unknown included", self.accuracy, ".1%", None),
            ("Answered", self.answered, ".1%", self.answered_interval),
            ("Precision of the answered", self.precision, ".1%", self.precision_interval),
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

        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
        template = Path(__file__).with_name("report.html").read_text("utf-8")
        return environment.from_string(template).render(
            evaluation=self,
            histograms={kind: (bars / tallest).tolist() for kind, bars in shares.items()},
            top_score=SCORE_BINS[-1],
            reliability=confidence.reliability(*_confidences(self.outcomes)),
        )


def evaluate(
    outcomes: Sequence[Outcome], threshold: float, *, estimated: bool, skipped: int
) -> Evaluation:
    from sklearn.metrics import matthews_corrcoef, roc_auc_score  # slow to import

    pairs = Counter((one.truth, one.prediction.label) for one in outcomes)
    classes = _class_figures(outcomes)
    known = [one for one in outcomes if one.truth is not None]
    is_known = [one.truth is not None for one in outcomes]
    has_unknown = len(known) < len(outcomes)
    if not has_unknown:  # rejections then count against their classes alone
        classes = [figures for figures in classes if figures.label is not None]

    answered = [
        one.prediction.label == one.truth for one in outcomes if one.prediction.label is not None
    ]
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
        accuracy=fmean(one.prediction.label == one.truth for one in outcomes),
        answered=len(answered) / len(outcomes),
        answered_interval=interval(len(answered), len(outcomes)),
        precision=_mean(answered),
        precision_interval=interval(sum(answered), len(answered)) if answered else None,
        best_accuracy=_mean([one.prediction.best == one.truth for one in known]),
        known_rejected=_mean([one.prediction.label is None for one in known]),
        macro_f1=fmean(figures.f1 for figures in classes),
        known_f1=_mean([figures.f1 for figures in classes if figures.label is not None]),
        unknown_f1=_mean([figures.f1 for figures in classes if figures.label is None]),
        auroc=auroc,
        mcc=mcc,
        calibration_error=confidence.calibration_error(confidences, right),
        curve=confidence.precision_curve(confidences, right),
        classes=classes,
        confusions=[
            Confusion(*pair, rows) for pair, rows in pairs.most_common() if pair[0] != pair[1]
        ],
        threshold=threshold,
        outcomes=list(outcomes),
    )


def _confidences(outcomes: Sequence[Outcome]) -> tuple[Floats, Flags]:
    """Each row's confidence, and whether its best class is right."""
    return (
        np.array([one.prediction.confidence for one in outcomes], np.float32),
        np.array([one.truth is not None and one.prediction.best == one.truth for one in outcomes]),
    )


def _class_figures(outcomes: Sequence[Outcome]) -> list[ClassFigures]:
    from sklearn.metrics import precision_recall_fscore_support

    truths, answers = [one.truth for one in outcomes], [one.prediction.label for one in outcomes]
    labels = sorted({*truths, *answers}, key=lambda label: (label is None, label))
    place = {label: index for index, label in enumerate(labels)}  # scikit-learn cannot sort None
    *rates, rows = precision_recall_fscore_support(
        [place[label] for label in truths], [place[label] for label in answers], zero_division=0
    )
    return list(map(ClassFigures, labels, map(int, rows), *(rate.tolist() for rate in rates)))


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
