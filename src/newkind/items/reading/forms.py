"""An issue form without what its writer did not write."""

import re

_UNANSWERED = re.compile(r"_No response_|[-*] \[ ?\] .*|[-_=*~—–─━|: ]{2,}")
_TICKED = re.compile(r"[-*] \[[xX]\] (?:I|I've|I'm|My|This)\b.*")  # "I agree to ..."
_HEADING = re.compile(r"#{2,6} .*")
_PICTURE = re.compile(r"!\[[^\[\]]*+\]\([^()\s]*+\)")


def answers(lines: list[str]) -> list[str]:
    return [
        _PICTURE.sub("", line)
        for line in lines
        if line and not any(rule.fullmatch(line) for rule in (_UNANSWERED, _TICKED, _HEADING))
    ]
