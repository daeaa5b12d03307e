"""An item without the differences that do not count."""

import hashlib
import unicodedata

from newkind.items import Item
from newkind.items.pictures import Picture
from newkind.items.records import fields_of


def tidy(text: str) -> str:
    """The text without the differences that nobody sees: accents' encoding and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def digest(item: Item) -> int:
    """Equal for items that are the same once tidied."""
    if isinstance(item, Picture):
        return item.digest
    if isinstance(item, dict):  # no tidy text has a line break, so none can pass for a record
        text = "".join(f"{name}\n{tidy(one)}\n" for name, one in fields_of(item).items())
    else:
        text = tidy(item)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
