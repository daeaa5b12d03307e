"""An item without the differences that do not count."""

import hashlib
import unicodedata

from newkind.items import Item
from newkind.items.pictures import Picture


def tidy(text: str) -> str:
    """The text without the differences that nobody sees: accents' encoding and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tidied(item: Item) -> Item:
    """An item as an encoder gets it. A blank one is then false."""
    return tidy(item) if isinstance(item, str) else item


def digest(item: Item) -> int:
    """Equal for items that are the same once tidied."""
    if isinstance(item, Picture):
        return item.digest
    hashed = hashlib.blake2b(tidy(item).encode(), digest_size=8).digest()
    return int.from_bytes(hashed, signed=True)
