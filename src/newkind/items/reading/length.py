"""Keep the part of a long text that says the most: what a person wrote, and a little of a log."""

import re

from newkind.items.cleaning import tidy
from newkind.items.reading.markup import CODE

MOST_TOKENS = 400
LOG_TOKENS = 80  # of those, for logs, tables and code
PIECE = 300  # characters

# About what an encoder's tokenizer makes of a text, in any script.
_TOKEN = re.compile(r"[A-Za-z]{1,9}|[À-ԯ]{1,4}|\d{1,3}|\S")
_PIECES = re.compile(rf"\S.{{0,{PIECE}}}(?:$|[.!?。](?= ))|\S.{{0,{PIECE}}}(?= )|\S.{{0,{PIECE}}}")
_TECHNICAL = re.compile(r"[0-9_/\\|=<>{}\[\]():;@#$]|\.(?=\w)")
_LOGGED = re.compile(r"at \S++(?: \(|$)|File \"|\W?\d[\d/:.TZ -]{7}|\W?(?:INFO|DEBUG|WARN|TRACE)")
_FAULT = re.compile(r"error|exception|fatal|fail|denied|panic|cannot", re.IGNORECASE)


def shortened(lines: list[str]) -> str:
    if sum(map(len, lines)) <= LOG_TOKENS:
        return tidy(" ".join(lines))
    pieces = [(piece, line.startswith(CODE)) for line in lines for piece in _PIECES.findall(line)]
    written: list[int] = []
    logged: dict[str, int] = {}  # a line that differs only in its numbers says nothing new
    for place, (piece, is_code) in enumerate(pieces):
        if place and (is_code or _is_log(piece)):
            logged.setdefault(re.sub(r"\d+", "0", piece), place)
        else:
            written.append(place)
    faults_first = sorted(logged.values(), key=lambda place: not _FAULT.search(pieces[place][0]))
    kept: dict[int, str] = {}
    left = MOST_TOKENS
    for places, most in ((written, MOST_TOKENS), (faults_first, LOG_TOKENS)):
        room = min(left, most)
        for place in places:
            if room <= 0:
                break
            piece = pieces[place][0]
            ends = [token.end() for token in _TOKEN.finditer(piece)][:room]
            kept[place] = piece[: ends[-1]]
            room, left = room - len(ends), left - len(ends)
    return tidy(" ".join(kept[place] for place in sorted(kept)))


def _is_log(piece: str) -> bool:
    return len(_TECHNICAL.findall(piece)) > len(piece) / 7 or bool(_LOGGED.match(piece))
