"""Take the words of items that were deleted for good out of all that may quote them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice

from newkind.store import Transaction, classes, history, items, proposals

TEXTS_A_SEARCH = 5000

_QUOTED = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1""")  # a summary gives a class's repr
_WORD = re.compile(r"[^\W_]+")


def redact(tx: Transaction, deleted: Sequence[str], *, former_names: bool) -> str:
    """Proposals and the history lose every word that only the `deleted` texts held.

    With `former_names`, the history loses the name of every class that no longer exists. Only
    the user may rename a class, so for those the result is a notice, which is usually empty.
    """
    if not deleted and not former_names:
        return ""
    labels, summaries = classes.labels(tx).values(), history.summaries(tx)
    wordings = proposals.wordings(tx)
    names = [
        *labels,
        *(match[0] for summary in summaries.values() for match in _QUOTED.finditer(summary)),
        *(word for name, keywords in wordings.values() for word in (name, *keywords)),
    ]
    used = {word for name in names for word in _words(name)}
    orphans = _absent(used - _absent(used, deleted), items.captions(tx))

    for proposal, (name, keywords) in wordings.items():
        kept = [keyword for keyword in keywords if not _words(keyword) & orphans]
        if kept != keywords or _words(name) & orphans:
            name = f"group {proposal}" if _words(name) & orphans else name
            proposals.reword(tx, proposal, name, kept)

    present = {repr(label).casefold() for label in labels}

    def reworded(match: re.Match[str]) -> str:
        is_former = match[0].casefold() not in present
        return (
            "a former class"
            if is_former and (former_names or _words(match[0]) & orphans)
            else match[0]
        )

    for number, summary in summaries.items():
        if (new := _QUOTED.sub(reworded, summary)) != summary:
            history.reword(tx, number, new)

    named = ", ".join(repr(label) for label in labels if _words(label) & orphans)
    return named and (
        f"A word that only the deleted items held is still in a class's name: {named}. "
        "To be rid of it, rename the class and then erase."
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(name: object) -> set[str]:
    return set(_WORD.findall(_plain(name))) if isinstance(name, str) else set()


def _absent(words: set[str], texts: Iterable[str]) -> set[str]:
    """Those that stand in none of the texts, even inside a word, as some scripts have no spaces."""
    texts = iter(texts)
    while words and (some := list(islice(texts, TEXTS_A_SEARCH))):
        joined = _plain("\n".join(some))
        words = {word for word in words if word not in joined}
    return words
