"""BERTopic, given the vectors."""

import numpy as np
from bertopic import BERTopic

from benchmarks.speed.rounds import Job, Round, clocked


def discover(texts: list[str], vectors_file: str) -> Job:
    """The first call compiles, so it is only noted."""
    vectors = np.load(vectors_file)
    first = clocked(BERTopic().fit_transform, texts, vectors)
    while True:
        model = BERTopic()
        seconds = clocked(model.fit_transform, texts, vectors)
        yield Round(seconds, f"{max(model.topics_) + 1} groups; first call {first:.0f} s")
