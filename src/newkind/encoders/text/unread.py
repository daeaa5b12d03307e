"""What an encoder cannot read all looks alike to it: emoji, and scripts that it does not know.

Such characters are kept from the encoder. They get a pseudo-random direction instead, which only
the same characters share, and which counts in a text's vector as much as they do in the text.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from hashlib import shake_128

import numpy as np
from tokenizers import Tokenizer

from newkind.arrays import Floats, unit

LETTERS_AN_EMOJI = 3

_SKIN_TONES_AND_JOINERS = re.compile(r"[\U0001f3fb-\U0001f3ff\ufe0f\u200d]")


class Unread:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._is_read: dict[str, bool] = {}

    def removed(self, text: str) -> str:
        return self._split(text)[0]

    def added(self, texts: Sequence[str], vectors: Floats) -> Floats:
        """Unit vectors, each turned towards what was not read. Doing it twice changes nothing."""
        vectors = vectors.copy()
        for vector, text in zip(vectors, texts, strict=True):
            read, runs = self._split(text)
            if not runs:
                continue
            emoji = {run for run in runs if _is_emoji(run[0])}
            words = [run for run in runs if run not in emoji]
            parts = emoji | {f" {word} "[n : n + 3] for word in words for n in range(len(word))}
            unread = LETTERS_AN_EMOJI * len(emoji) + sum(map(len, words))
            angle = np.arctan2(unread, sum(map(str.isalnum, read)))
            direction = _direction(parts, len(vector))
            if abs((along := vector @ direction) - np.sin(angle)) > 1e-3:  # more than storing loses
                [rest] = unit((vector - along * direction)[None])
                vector[:] = np.cos(angle) * rest + np.sin(angle) * direction
        return vectors

    def _split(self, text: str) -> tuple[str, list[str]]:
        """The text that is read, and the rest as words and single emoji."""
        if text.isascii():
            return text, []
        unread = {one for one in set(text) if not self._reads(one)}
        if not unread:
            return text, []
        text = _SKIN_TONES_AND_JOINERS.sub("", text)
        rest = "".join(
            " " if one not in unread else f" {one} " if _is_emoji(one) else one for one in text
        )
        return text.translate(dict.fromkeys(map(ord, unread), " ")), rest.casefold().split()

    def _reads(self, character: str) -> bool:
        if character not in self._is_read:
            ids = self._tokenizer.encode(character, add_special_tokens=False).ids
            self._is_read[character] = character.isascii() or not (
                (ids and not self._tokenizer.decode(ids).strip())  # the unknown token
                or _is_emoji(character)  # those that have a token are still hardly told apart
                or (_is_other_script(character) and self._only_latin)
            )
        return self._is_read[character]

    @cached_property
    def _only_latin(self) -> bool:
        """Such an encoder spells other scripts out, and makes nothing of the letters."""
        ids = np.linspace(0, self._tokenizer.get_vocab_size() - 1, 1000, dtype=int)
        tokens = self._tokenizer.decode_batch(ids[:, None].tolist())
        return sum(any(map(_is_other_script, token)) for token in tokens) < 0.1 * len(tokens)


def _is_emoji(character: str) -> bool:
    """Or a like symbol, or one newer than Python. Those before the arrows go with words."""
    return character >= "\u2190" and unicodedata.category(character) in ("So", "Cn")


def _is_other_script(character: str) -> bool:
    is_letter = character >= "\u0370" and unicodedata.category(character)[0] in "LM"
    return is_letter and not unicodedata.name(character, "").startswith("LATIN")


def _direction(parts: set[str], width: int) -> Floats:
    """The sum of a random direction for each part. Model files hold these: they must not change."""
    octets = b"".join(shake_128(part.encode()).digest(width) for part in parts)
    values = np.frombuffer(octets, np.int8).reshape(-1, width) | 1  # odd, so symmetric about zero
    direction: Floats = unit(values.sum(axis=0, keepdims=True).astype(np.float32))[0]
    return direction
