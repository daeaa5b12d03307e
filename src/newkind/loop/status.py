"""Say what has moved in the traffic since the week before, and what to do next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from newkind.errors import Message, Option, Step
from newkind.items.labels import Label
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import ClassTraffic, Promise
from newkind.store import checks, pool, proposals, traffic

WEEK = timedelta(days=7)
LEAST_ERRORS = 3  # standard errors; many classes are compared, and some always move by chance
LEAST_RATIO = 1.25
MOVES_SHOWN = 5
WORTH_DISCOVERING = 30  # unknown items
USEFUL_CHECKS = 200


@dataclass(frozen=True)
class Move:
    """A share of the traffic that has changed by more than chance would."""

    label: Label | None
    """None for the unknown items."""
    before: float
    now: float

    def __str__(self) -> str:
        name = "unknown" if self.label is None else repr(self.label)
        return f"{name} from {self.before:.1%} to {self.now:.1%}"


@dataclass(frozen=True)
class Week:
    last_day: date
    items: int
    unknown: int
    confidence: float | None
    """The mean over the answered items."""


@dataclass(frozen=True)
class Status:
    classes: int
    checks: int
    promise: Promise
    week: Week | None
    """The seven days up to the latest with traffic."""
    week_before: Week | None
    moves: list[Move]
    """Clearest first."""
    advice: list[Message]

    @property
    def lines(self) -> list[Message]:
        """All of it, for a person."""
        said = [
            f"{counted(self.classes, 'class')}, {counted(self.checks, 'check')}. {self.promise}"
        ]
        for title, week in (("The week to {}", self.week), ("The week before", self.week_before)):
            if week:
                sure = f", mean confidence {week.confidence:.2f}" if week.confidence else ""
                answered = f"{1 - week.unknown / week.items:.0%} answered{sure}"
                said.append(
                    f"{title.format(week.last_day)}: {counted(week.items, 'item')}, {answered}."
                )
        if self.week_before:
            moved = ", ".join(map(str, self.moves[:MOVES_SHOWN]))
            said.append(
                f"Moved: {moved}." if moved else "No class's share moved more than by chance."
            )
        return [*map(Message, said), *(Message("Next: ", one) for one in self.advice)]

    def __str__(self) -> str:
        return "\n".join(self.lines)


def status(state: State) -> Status:
    with state.reading() as (tx, snapshot):
        days, by_class = traffic.by_day(tx), traffic.by_class(tx)
        undecided, unknown = len(proposals.select(tx, members=0)), pool.count(tx, unknown=True)
        times = [entry.time for entry, _ in checks.unlearned(tx).values()]
        can_check = snapshot.retention.keeps_checks
    today = datetime.now(UTC).date()
    end = max((day for day, *_ in days if day <= today), default=today)
    (week, now), (week_before, was) = (_week(last, days, by_class) for last in (end, end - WEEK))
    moves = _moves(was, now) if week and week_before else []
    stale = bool(moves and times) and datetime.fromtimestamp(max(times), UTC).date() <= end - WEEK
    promise = snapshot.promise

    def advice() -> Iterator[Message]:
        if not snapshot.classes:
            yield Message("teach it classes, with ", Step("learn"), " or ", Step("describe"))
        if not days:
            yield Message("let it see real traffic, with ", Step("collect"))
        if undecided:
            yield Message(f"decide {counted(undecided, 'proposal')}; see ", Step("proposals"))
        elif unknown >= WORTH_DISCOVERING:
            yield Message(
                f"look for new classes in {unknown:,} unknown items, with ", Step("discover")
            )
        if not snapshot.classes or not can_check:
            return
        ways = (Step("pool.questions"), " or ", Step("checks.add"))
        if more := max((one.more_checks or 0 for one in promise.shortfalls), default=0):
            yield Message(f"add about {counted(more, 'check')}, with ", *ways)
        elif promise.shortfalls:
            yield Message("teach it what it gets wrong, with ", Step("pool.questions"))
        elif len(times) < USEFUL_CHECKS and not promise.precision:
            yield Message(f"add {counted(USEFUL_CHECKS - len(times), 'check')}, with ", *ways)
        elif stale:
            yield Message("the traffic has moved since the last check; add new ones, with ", *ways)
        elif not promise.precision:
            yield Message(
                "set a precision to keep, with ", Step("calibrate", Option("precision", 0.95))
            )

    return Status(
        len(snapshot.classes), len(times), promise, week, week_before, moves, list(advice())
    )


def _week(
    last: date, days: Sequence[tuple[date, int, int]], by_class: Sequence[ClassTraffic]
) -> tuple[Week | None, Counter[Label | None]]:
    """With how many items each class was given."""
    rows = [row for row in by_class if last - WEEK < row.day <= last]
    counts: Counter[Label | None] = Counter()
    for row in rows:
        counts[row.label] += row.items
    if not (items := sum(count for day, count, _ in days if last - WEEK < day <= last)):
        return None, counts
    answered = counts.total() - counts[None]
    confidence = (
        sum(row.items * (row.confidence or 0) for row in rows) / answered if answered else None
    )
    # Counts from before an upgrade have no class, and would make every class seem to have grown.
    comparable = counts if counts.total() > 0.9 * items else Counter()
    return Week(last, items, counts[None], confidence), comparable


def _moves(was: Counter[Label | None], now: Counter[Label | None]) -> list[Move]:
    found: list[tuple[float, Move]] = []
    for label in was | now if was and now else ():
        before, after = was[label] / was.total(), now[label] / now.total()
        share = (was[label] + now[label]) / (was.total() + now.total())
        error = (share * (1 - share) * (1 / was.total() + 1 / now.total())) ** 0.5
        if (
            max(before, after) > LEAST_RATIO * min(before, after)
            and abs(after - before) > LEAST_ERRORS * error
        ):
            found.append((abs(after - before) / error, Move(label, before, after)))
    return [move for _, move in sorted(found, key=lambda pair: -pair[0])]
