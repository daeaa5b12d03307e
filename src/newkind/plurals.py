"""Counts in messages."""


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 class" or "2 classes"."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"
