"""Read the message in a text, and not its wrapping."""

import heapq
from collections import Counter
from collections.abc import Sequence

from newkind.items.cleaning import digest, tidy

CHAT_LENGTH = 160  # characters; a longer line is searched for every kind of wrapping
TEMPLATE_SHARE = 0.5  # of the items; a rarer line may be what tells its class
FEWEST_TEXTS, MOST_TEXTS = 20, 500  # among which templates are sought


def read(text: str, templates: frozenset[int] = frozenset()) -> str:
    """The message, tidied and of bounded length. It is empty only if the text is blank."""
    if len(text) <= CHAT_LENGTH and "\n" not in text and not _may_be_wrapped(text):
        return tidy(text)
    from newkind.items.reading.message import unwrapped  # its patterns take 40 ms to compile

    return unwrapped(text, templates)


def find_templates(texts: Sequence[str]) -> frozenset[int]:
    """Hashes of the lines that so many of these texts share that they are a form's."""
    if not any("\n" in text or "<" in text for text in texts):
        return frozenset()
    from newkind.items.reading.message import message_lines

    sample = heapq.nsmallest(MOST_TEXTS, set(texts), key=lambda text: (digest(text), text))
    messages = set(map(message_lines, sample))
    if len(messages) < FEWEST_TEXTS:
        return frozenset()
    uses = Counter(line for lines in messages for line in lines if line)
    least = TEMPLATE_SHARE * len(messages)
    return frozenset(digest(line) for line, count in uses.items() if count > least)


def _may_be_wrapped(line: str) -> bool:
    """Signs of the wrapping that fits on a short line. A regex would take longer than tidying."""
    return (
        ("<" in line or ";" in line or ":" in line or "\r" in line or "--" in line)
        or ("egards" in line or "incerely" in line or "onfidential" in line)
        or ("Sent from" in line or "hanks, " in line or "Cheers, " in line or "Get Outlook" in line)
    )
