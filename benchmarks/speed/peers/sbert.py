"""sentence-transformers, which only encodes. As a program, it starts and encodes one text."""

import sys

from sentence_transformers import SentenceTransformer

from benchmarks.speed.peers import ENCODER
from benchmarks.speed.rounds import Job, launches, one_by_one, repeated


def predict(texts: list[str]) -> Job:
    return repeated(SentenceTransformer(ENCODER).encode, texts)


def predict_one(texts: list[str]) -> Job:
    return one_by_one(SentenceTransformer(ENCODER).encode, texts)


def start(text: str) -> Job:
    SentenceTransformer(ENCODER)  # downloads it
    return launches(sys.executable, "-m", __name__, text)


if __name__ == "__main__":
    SentenceTransformer(ENCODER, local_files_only=True).encode(sys.argv[1])
