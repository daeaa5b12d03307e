"""Made-up texts of no class. A lone sigmoid has no rest to be set against, and would accept all."""

import re

import numpy as np

from newkind.methods.base import NO_CLASS

LEAST_NEGATIVES = 64

_WORD = re.compile(r"([\u3040-\u9fff]{1,2}|\S+)")  # Chinese and Japanese have no spaces
_EVERYDAY = (
    "i you my the a an is are was to of for in on with and it this that what how why when where "
    "can do not have please there will your about me we be ? . "
    "river teacher music engine garden planet soup doctor football window history island poem "
    "market winter bicycle kitchen law forest camera horse village science coffee painting "
    "election bridge computer holiday shirt ocean letter city medicine film bird office language "
    "mountain clock friend money train school fire game number song house phone work weather "
    "write play cook travel sleep build explain choose buy open find start tell run learn make "
    "old green quick heavy quiet good small new cold first"
)


def with_negatives(texts: list[str], random: np.random.Generator) -> tuple[list[str], list[int]]:
    """One class's texts and as many near misses, with the output for each."""
    texts = texts * -(-LEAST_NEGATIVES // len(texts))
    negatives = [_near_miss(text, random) for text in texts]
    return texts + negatives, [0] * len(texts) + [NO_CLASS] * len(negatives)


def _near_miss(text: str, random: np.random.Generator) -> str:
    """The text with everyday words in place of half its own."""
    parts = _WORD.split(text)
    places = random.permutation(range(1, len(parts), 2))[::2]
    for place, word in zip(places, random.choice(_EVERYDAY.split(), len(places)), strict=True):
        parts[place] = f" {word} "
    return " ".join("".join(parts).split())
