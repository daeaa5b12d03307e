"""Keep the part of a long text that says the most: what a person wrote, and a little of a log."""

import re
from collections.abc import Iterator

from newkind.items.cleaning import tidy
from newkind.items.reading.markup import CODE

MOST_TOKENS = 440  # two windows of the English encoder, with room for a wrong count
ENDING_TOKENS = 100  # of those, from the end of a longer text
LOG_TOKENS = 80  # of those, for logs, tables and code
LONGEST_PIECE = 240  # characters

Pieces = dict[int, str]
"""Sentences and lines, by their places in the text."""

# About what an encoder's tokenizer makes of a text, in any script.
_TOKEN = re.compile(r" ?(?:[A-Za-z]{1,9}|[À-\u0dff]{1,4}|[\u0e00-\u0eff]{1,3}|\d{1,3}|\S)")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_PIECE = re.compile(rf"\S.{{0,{LONGEST_PIECE}}}(?:$|(?= )|(?<=。))|\S.{{0,{LONGEST_PIECE}}}")
_NUMBER = re.compile(r"\d+")
_TECHNICAL = re.compile(r"[0-9_/\\|=<>{}\[\]():;@#$]|\.(?=\w)")
_LOGGED = re.compile(r"at \S++(?: \(|$)|File \"|\W?\d[\d/:.TZ -]{7}|\W?(?:INFO|DEBUG|WARN|TRACE)")
FAULT = re.compile(r"error|exception|fatal|failed|denied|panic|warning|traceback", re.IGNORECASE)


def shortened(lines: list[str]) -> str:
    if sum(map(len, lines)) <= LOG_TOKENS:
        return tidy(" ".join(lines))
    written: Pieces = {}
    logged: Pieces = {}
    pieces = ((piece, line.startswith(CODE)) for line in lines for piece in _pieces(line))
    for place, (piece, is_code) in enumerate(pieces):
        (logged if place and (is_code or _is_log(piece)) else written)[place] = piece

    kept, left = _first(written, MOST_TOKENS)
    if kept != written:
        # A request may come last, after its story.
        written = _distinct(written)
        ending, spare = _first(dict(reversed(written.items())), ENDING_TOKENS, whole=True)
        opening = {place: piece for place, piece in written.items() if place not in ending}
        kept, left = _first(opening, MOST_TOKENS - ENDING_TOKENS + spare)
        kept |= ending
    room = min(left, LOG_TOKENS)
    if (excerpt := _first(logged, room)[0]) != logged:
        faults_first = sorted(_distinct(logged).items(), key=lambda one: not FAULT.search(one[1]))
        excerpt = _first(dict(faults_first), room)[0]
    return tidy(" ".join(piece for _, piece in sorted((kept | excerpt).items())))


def _pieces(line: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(line):
        yield from _PIECE.findall(sentence) if len(sentence) > LONGEST_PIECE else [sentence]


def _first(pieces: Pieces, room: int, *, whole: bool = False) -> tuple[Pieces, int]:
    """As many as fit in so many tokens, and the room that is left. The last may be cut."""
    kept = {}
    for place, piece in pieces.items():
        tokens = _TOKEN.findall(piece)
        if len(tokens) > room:
            if room and not whole:
                kept[place], room = "".join(tokens[:room]), 0
            break
        kept[place], room = piece, room - len(tokens)
    return kept, room


def _distinct(pieces: Pieces) -> Pieces:
    """One that differs from an earlier one only in its numbers says nothing new."""
    firsts: dict[str, int] = {}
    for place, piece in pieces.items():
        firsts.setdefault(_NUMBER.sub("0", piece), place)
    return {place: pieces[place] for place in firsts.values()}


def _is_log(piece: str) -> bool:
    sentence = piece[:1].isupper() and piece.endswith((".", "?", "!"))  # however many its figures
    technical = not sentence and len(_TECHNICAL.findall(piece)) > len(piece) / 7
    return technical or bool(_LOGGED.match(piece))
