"""The short phrases in a text that could serve as a name, in any script."""

import re
from collections.abc import Iterator

import regex

MOST_WORDS = 4
MOST_SYLLABLES = 5  # in a script without spaces
READ_UP_TO = 600  # characters; what a text is about shows early

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_RUN = regex.compile(rf"(?V1)([{_UNSPACED}]+)|[\w--[_{_UNSPACED}]]+(?:['’-]\p{{Latin}}+)*")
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
        wanted was way we were what what's when where which who why will with would yet you your""",
    )
)
_NEGATIONS = re.compile(r"cannot|\w+n't")
_DANGLING = frozenset({"not", "no"})


def phrases(text: str) -> set[str]:
    """Runs of up to four words with the filler between them left out: "lost my card" gives
    "lost card". In a script without spaces, runs of a few characters."""
    found: set[str] = set()
    words = []
    for run in _RUN.finditer(text[:READ_UP_TO].lower().replace("’", "'")):
        if run[1]:
            found.update(_character_runs(run[1]))
        elif run[0] not in FILLER and len(run[0]) <= 30 and not run[0].isdigit():
            words.append("not" if _NEGATIONS.fullmatch(run[0]) else run[0])
    for start in range(len(words)):
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            run_of_words = words[start:end]
            if run_of_words[-1] not in _DANGLING and len(set(run_of_words)) == end - start:
                found.add(" ".join(run_of_words))
    return {phrase for phrase in found if 1 < len(phrase) <= 48}


def _character_runs(run: str) -> Iterator[str]:
    syllables = _SYLLABLE.findall(run)
    is_particle = [bool(_PARTICLE.match(syllable)) for syllable in syllables]
    for start in range(len(syllables)):
        for end in range(start + 1, min(start + MOST_SYLLABLES, len(syllables)) + 1):
            if not is_particle[start] and not is_particle[end - 1]:
                yield "".join(syllables[start:end])
