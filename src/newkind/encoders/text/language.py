"""Tell whether texts need more than an English encoder."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from newkind.errors import EncoderError

SAMPLE = 200
LEAST_SHARE = 0.1
NO_LANGUAGE = "zxx"

_PLAINLY_ENGLISH = re.compile(
    r"\b(the|and|you|your|what|how|why|where|with|this|that|please|[cdw]\w+n't"
    r"|i (am|can|have|need|want)|(can|do|did) i|(for|from|is|of|on|to) my)\b"
)


def foreign_language(texts: Sequence[str]) -> str | None:
    """The code of their other language, if at least a tenth of the texts are not English."""
    sample = [text[:200].lower() for text in sorted(texts)[:: 1 + len(texts) // SAMPLE]]
    unclear = [text for text in sample if text and not _PLAINLY_ENGLISH.search(text)]
    if len(unclear) < LEAST_SHARE * len(sample):  # spares the detector's slow start
        return None
    suspects = [text for text in unclear if _identifier().classify(text)[0] != "en"]
    # One short text is often misjudged, but several together seldom are.
    together = " ".join(dict.fromkeys(suspects))
    telling = len(set(together.split())) >= 6 or not together.isascii()
    if len(suspects) < LEAST_SHARE * len(sample) or not telling:
        return None
    chances = dict(_identifier().rank(together))
    language: str = max(chances, key=chances.__getitem__)
    return language if chances["en"] < 1e-3 and language != NO_LANGUAGE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:
        raise EncoderError(f"the language check needs temporary disk space: {error}") from error
