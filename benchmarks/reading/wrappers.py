"""Put messages into made-up signatures, quotations, disclaimers and HTML."""

import html
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.protocols.floods import FIRST, LAST

ROLES = ["Senior Accountant", "Head of Operations", "Sales Manager", "Nurse", "Research Fellow"]
COMPANIES = ["Northfield Logistics Ltd", "Brightwater Dental", "Oak & Ash", "Meridian Travel Inc."]


def wrappers(*, dev: bool) -> dict[str, list[str]]:
    """By kind."""
    return tomllib.loads(
        Path(__file__).with_name("dev.toml" if dev else "test.toml").read_text("utf-8")
    )


def wrapped(messages: Sequence[str], forms: Sequence[str], seed: int) -> np.ndarray:
    """Each message in one of the forms. What it quotes is another of the messages."""
    random = np.random.default_rng(seed)

    def pick(choices: Sequence[str]) -> str:
        return choices[random.integers(len(choices))]

    texts = []
    for message in messages:
        form, first, last = pick(forms), pick(FIRST.split()), pick(LAST.split())
        values = {
            "message": message.strip(),
            "other": " ".join(pick(messages).split()),
            "first": first,
            "last": last,
            "lower": first.lower(),
            "email": f"{first}.{last}@example.com".lower(),
            "role": pick(ROLES),
            "company": pick(COMPANIES),
            "phone": f"+44 20 7946 0{random.integers(100, 1000)}",
            "number": str(random.integers(100_000, 1_000_000)),
        }
        if "</" in form or "<br" in form:
            values = {name: html.escape(value) for name, value in values.items()}
        texts.append(form.format(**values))
    return np.array(texts, object)
