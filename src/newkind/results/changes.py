"""What a change did, and what a model promises."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from newkind.items.labels import Label
from newkind.plurals import counted

HURT_SHOWN = 5


@dataclass(frozen=True)
class Hurt:
    """A class whose checks are recognised less often after a change."""

    label: Label
    checks: int
    right_before: int
    right_after: int


@dataclass(frozen=True)
class Effect:
    """What a change did to the answers. A share is None where nothing shows it."""

    checks: int = 0
    """How many it was measured on."""
    answered_before: float | None = None
    answered_after: float | None = None
    precision_before: float | None = None
    """The share of the labels given to checks that are right."""
    precision_after: float | None = None
    hurt: list[Hurt] = field(default_factory=list)
    """Worst first."""
    pooled: int = 0
    """While checks are few, how many of the latest pooled items were predicted again."""
    changed: int = 0
    """How many of those got another answer."""
    rejected: float | None = None
    """After learning, the share of known items that the model expects to reject."""

    def __str__(self) -> str:
        said = []
        if self.answered_after is not None:
            now = _answers(self.answered_after, self.precision_after)
            was = self.answered_before is not None and _answers(
                self.answered_before, self.precision_before
            )
            before = f"; before, {was}" if was and was != now else ""
            said.append(f"Of {counted(self.checks, 'check')} it answers {now}{before}.")
        if self.hurt:
            worst = [
                f"{one.label!r} ({one.right_before} to {one.right_after} right of {one.checks})"
                for one in self.hurt[:HURT_SHOWN]
            ]
            more = f" and {len(self.hurt) - HURT_SHOWN} more" if len(self.hurt) > HURT_SHOWN else ""
            said.append(f"It hurt {', '.join(worst)}{more}.")
        if self.pooled:
            said.append(
                f"Of the latest {counted(self.pooled, 'pooled item')}, "
                f"{self.changed:,} changed their answer."
            )
        if self.rejected:
            said.append(f"It expects to reject about {self.rejected:.0%} of known items.")
        return " ".join(said)


def _answers(share: float, precision: float | None) -> str:
    return "none" if precision is None else f"{share:.1%} at {precision:.1%} precision"


@dataclass(frozen=True)
class Shortfall:
    """A precision that the checks cannot promise, so that the model does not answer."""

    label: Label | None
    """None for all classes that have no precision of their own."""
    precision: float
    more_checks: int | None
    """About how many more it takes. None if the model is not that precise."""

    def __str__(self) -> str:
        whose, them = (
            ("", "nothing") if self.label is None else (f" for {self.label!r}", "none of it")
        )
        remedy = "it is not that precise, and needs more examples or a lower target"
        if self.more_checks:
            remedy = f"it needs about {counted(self.more_checks, 'more check')}"
        target = f"{self.precision * 100:g}% precision{whose}"
        return f"It cannot promise {target}, and so answers {them}: {remedy}."


@dataclass(frozen=True)
class Promise:
    """What a model's confidence rests on, and the precision that it keeps."""

    source: Literal["examples", "pool", "checks"]
    precision: float | None = None
    classes: dict[Label, float] = field(default_factory=dict)
    """Those with a precision of their own."""
    answered: float | None = None
    """The share of the checks or the pool that it answers."""
    shortfalls: list[Shortfall] = field(default_factory=list)

    def __str__(self) -> str:
        said = f"Calibrated to the {self.source}"
        if self.source == "examples":
            said = "Not calibrated to real traffic"
        if self.answered:
            kept = f" at {self.precision * 100:g}% precision or more" if self.precision else ""
            said += f": it answers about {self.answered:.0%} of the traffic{kept}"
        own = ", ".join(f"{label!r} {share * 100:g}%" for label, share in self.classes.items())
        return " ".join([said + (f" ({own})." if own else "."), *map(str, self.shortfalls)])


@dataclass(frozen=True)
class Change:
    """An entry in a model's history."""

    number: int | None
    """None when the call found nothing to change."""
    time: datetime
    action: str
    summary: str
    counts: dict[str, int]
    """The figures in the summary, by name."""
    accuracy_before: float | None
    """Of `best` on the old classes: on the checks or, without any, estimated from the examples."""
    accuracy_after: float | None
    state: str
    """"undoable", "final" or "undone"."""
    effect: Effect | None = None

    def __str__(self) -> str:
        accuracy = ""
        refits = self.action not in ("checks", "calibrate", "threshold")
        if refits and self.accuracy_before is not None and self.accuracy_after is not None:
            basis = (
                "on the checks"
                if self.effect and self.effect.checks
                else "only estimated from the examples"
            )
            accuracy = (
                f"Accuracy on the old classes, {basis}: "
                f"{self.accuracy_before:.1%} before, {self.accuracy_after:.1%} after."
            )
        return " ".join(filter(None, [self.summary, accuracy, str(self.effect or "")]))
