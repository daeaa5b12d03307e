"""The short phrases in a text that could serve as a name, in any script."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

MOST_WORDS = 4
MOST_SYLLABLES = 5  # in a script without spaces
READ_UP_TO = 600  # characters; what a text is about shows early

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_RUN = regex.compile(rf"(?V1)([{UNSPACED}]+)|[\w--[_{UNSPACED}]]+(?:['’-]\p{{Latin}}+)*")
_PARTICLE = regex.compile(r"\p{Hiragana}|ー")
# Japanese shows where most words end by changing script; elsewhere any character may end one.
_SYLLABLE = regex.compile(r"\p{Katakana}[\p{Katakana}ー]*|(?<!\p{Han})\p{Han}{1,4}(?!\p{Han})|\X")

# Words that carry no topic. In other languages, being common to all groups rules a word out.
FILLER = frozenset(
    re.findall(
        r"\S+",
        """a about after again all already also am an and any anything are as at be because been
        before being but by can could did do does doing for from get getting go going got had has
        have having he hello help her here hi his how i i'd i'll i'm i've if in into is it it's its
        just know let like looks may me might more must my myself need needs of on or our please
        really seems she should so some someone something still tell than thank thanks that that's
        the their them then there there's these they this those to too tried trying us very want
        wanted was way we were what what's when where which who why will with would yet you your
        mr mrs ms bloody damn fucking goddamn""",
    )
)
_NEGATIONS = re.compile(r"cannot|\w+n't")
_DANGLING = frozenset({"not", "no"})


class Word(NamedTuple):
    """In a script without spaces, the nearest thing to one."""

    text: str
    topical: bool
    """False for filler, numbers and particles."""
    spaced: bool
    run: int
    """Counts the text's stretches between punctuation and changes of spacing."""


def words_of(text: str) -> list[Word]:
    text = text[:READ_UP_TO].lower().replace("’", "'")
    words: list[Word] = []
    run = end = 0
    for match in _RUN.finditer(text):
        if match[1] or text[end : match.start()].strip() or (words and not words[-1].spaced):
            run += 1
        end, word = match.end(), match[0]
        if match[1]:
            words += [Word(s, not _PARTICLE.match(s), False, run) for s in _SYLLABLE.findall(word)]
        else:
            topical = word not in FILLER and len(word) <= 30 and not word.isdigit()
            words.append(Word("not" if _NEGATIONS.fullmatch(word) else word, topical, True, run))
    return words


def phrases(text: str) -> set[str]:
    """Runs of up to four words with the filler between them left out: "lost my card" gives
    "lost card". In a script without spaces, runs of a few characters."""
    words = words_of(text)
    runs = [[word for word in words if word.spaced and word.topical]]
    runs += [list(run) for _, run in groupby((w for w in words if not w.spaced), lambda w: w.run)]
    return {phrase for run in runs for phrase, _ in spans(run)}


def spans(run: Sequence[Word]) -> Iterator[tuple[str, Sequence[Word]]]:
    """Each part of the run that could be a name, written out and as words."""
    for start, first in enumerate(run):
        most, joiner = (MOST_WORDS, " ") if first.spaced else (MOST_SYLLABLES, "")
        texts: list[str] = []
        for last in run[start : start + most] if first.topical else ():
            if first.spaced and last.text in texts:
                break
            texts.append(last.text)
            whole = last.topical and last.text not in _DANGLING
            if whole and 1 < len(phrase := joiner.join(texts)) <= 48:
                yield phrase, run[start : start + len(texts)]
