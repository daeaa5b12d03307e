"""Read the message in a text, and not its wrapping."""

import heapq
from collections import Counter
from collections.abc import Sequence

from newkind.items.cleaning import digest, tidy
from newkind.items.reading import forms, markup, notices, signatures, threads
from newkind.items.reading.length import shortened

CHAT_LENGTH = 160  # characters; a longer line is searched for every kind of wrapping
TEMPLATE_SHARE = 0.5  # of the items; a rarer line may be what tells its class
FEWEST_TEXTS, MOST_TEXTS = 20, 500  # among which templates are sought


def read(text: str, templates: frozenset[int] = frozenset()) -> str:
    """The message, tidied and of bounded length. It is empty only if the text is blank."""
    if len(text) <= CHAT_LENGTH and "\n" not in text and not _may_be_wrapped(text):
        return tidy(text)
    lines = markup.lines_of(text)
    message = _message(lines)
    own = [line for line in message if digest(line) not in templates] if templates else message
    # What is all wrapping is still read, with as little of it as leaves something.
    return next(filter(None, map(shortened, (own, message, lines))), "") or shortened([tidy(text)])


def find_templates(texts: Sequence[str]) -> frozenset[int]:
    """Hashes of the lines that so many of these texts share that they are a form's."""
    sample = heapq.nsmallest(MOST_TEXTS, set(texts), key=lambda text: (digest(text), text))
    messages = {frozenset(_message(markup.lines_of(text))) for text in sample}
    if len(messages) < FEWEST_TEXTS:
        return frozenset()
    uses = Counter(line for lines in messages for line in lines if line)
    least = TEMPLATE_SHARE * len(messages)
    return frozenset(digest(line) for line, count in uses.items() if count > least)


def _may_be_wrapped(line: str) -> bool:
    """What a short line has if any rule can alter it. These tests are far quicker than a regex."""
    return (
        ("<" in line or ";" in line or ":" in line or "\r" in line or "--" in line)
        or ("egards" in line or "incerely" in line)
        or ("Sent from" in line or "Get Outlook" in line)
    )


def _message(lines: list[str]) -> list[str]:
    """The newest mail that says something, with what it forwards."""
    message: list[str] = []
    for mail in threads.mails(lines):
        if mail.quoted and threads.says_something(message):
            break
        message += signatures.unsigned(notices.without_notices(mail.lines))
    return forms.answers(message)
