"""Time jobs in turns. It runs in the peers' environment too, so it needs no package."""

import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

MOST_ROUNDS = 5
ENOUGH_SECONDS = 6  # a job that has taken this long gets no further round
SETTLING_SECONDS = 0.2  # a library's idle threads spin for a while after a call


class Round(NamedTuple):
    seconds: float
    note: str = ""


Job = Iterator[Round]
"""It prepares off the clock, then times one round at each step."""


def clocked(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def repeated(work: Callable[[Sequence[str]], object], items: Sequence[str]) -> Job:
    work(items[:8])
    while True:
        yield Round(clocked(work, items))


def one_by_one(work: Callable[[str], object], texts: Sequence[str]) -> Job:
    """The mean time for a text."""
    for taken in repeated(lambda some: [work(text) for text in some], texts):
        yield Round(taken.seconds / len(texts))


def launches(*command: object) -> Job:
    run(*command)  # fills the system's file cache
    while True:
        yield Round(clocked(run, *command))


def run(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")


def race(jobs: Sequence[Job]) -> list[Round]:
    """Each job's median round. They take turns, so that a busy spell hits them alike."""
    rounds: list[list[Round]] = [[] for _ in jobs]
    for _ in range(MOST_ROUNDS):
        for job, done in zip(jobs, rounds, strict=True):
            if sum(one.seconds for one in done) < ENOUGH_SECONDS:
                time.sleep(SETTLING_SECONDS)
                done.append(next(job))
    return [Round(median(one.seconds for one in done), done[-1].note) for done in rounds]


def accuracy(answers: Sequence[object], labels: Sequence[str]) -> str:
    right = sum(answer == label for answer, label in zip(answers, labels, strict=True))
    return f"{right / len(labels):.1%} right"
