"""An issue form without what its writer did not write."""

import re
from itertools import pairwise

_UNANSWERED = re.compile(r"_No response_|Click to expand!?|[-*] \[ ?\] .*|[-_=*~—–─━|: ]{2,}")
_TICKED = re.compile(r"[-*] \[[xX]\] (?:I|I've|I'm|My|This)\b.*")  # "I agree to ..."
_HEADING = re.compile(r"#{2,6} .*")
_PICTURE = re.compile(r"!\[[^\[\]]*+\]\([^()\s]*+\)")


def answers(lines: list[str]) -> list[str]:
    kept = []
    for before, line in pairwise(["", *filter(None, lines)]):
        if any(rule.fullmatch(line) for rule in (_UNANSWERED, _TICKED, _HEADING)):
            continue
        if not _HEADING.fullmatch(before):
            kept.append(_PICTURE.sub("", line))
        elif line not in ("Yes", "No"):  # which say nothing without their heading
            # A full stop keeps the answers apart once they are on one line.
            kept.append(_PICTURE.sub("", line) + "." * line[-1].isalnum())
    return kept
