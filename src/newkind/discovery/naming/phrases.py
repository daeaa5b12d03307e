"""The short phrases in a text that could serve as a name, in any script."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

MOST_WORDS = 4
MOST_UNSPACED_WORDS = 3
READ_UP_TO = 600  # characters; what a text is about shows early
OPENING = 30  # words of a longer text, not counting a form's
FORM_WORDS = 5  # so many in a row are a form's, if
FORM_SHARE = 0.1  # this share of a group's long texts has them
COMPOUND_SHARE = 0.6  # of each word's uses
FEWEST_TEXTS = 3  # that show a form or a compound

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_RUN = regex.compile(rf"(?V1)([{UNSPACED}]+)|[\w--[_{UNSPACED}]]+(?:['’-]\p{{Latin}}+)*")
_ADDRESS = re.compile(r"https?://[!-~]+|[!-~]{1,64}@[a-z0-9.-]+\.[a-z]+")
_DIGIT = re.compile(r"\d")
_BIT = regex.compile(r"(?P<character>\p{Han})|(?P<loanword>[\p{Katakana}ー]+)")
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"\p{Hiragana}")
_AFTER_NOUNS = re.compile("[はをがのにでともへや]|から|まで")

# Words that carry no topic. In other languages, being common to all groups rules a word out.
FILLER = frozenset(
    re.findall(
        r"\S+",
        """a about after again all already also am an and any anything are as at be because been
        before being but by can could did do does doing for from get getting go going got had has
        have having he hello help her here hi his how i i'd i'll i'm i've if in into is it it's its
        just know let like looks may me might more must my myself need needs of on or our please
        really seems she should so some someone something still tell than thank thanks that that's
        the their them then there there's these they this those to too tried trying us very want
        wanted was way we were what what's when where which who why will with would yet you your
        mr mrs ms bloody damn fucking goddamn
        我 我们 我的 我要 我想 你 您 你们 你好 的 了 吗 呢 吧 啊 是 在 有 和 请 请问 给 想 要 把 被
        还 都 也 就 这 那 这个 一下 一个 可以 什么 什么时候 怎么 怎么样 如何 为什么 谢谢
        私 僕 何
        ฉัน ผม คุณ ครับ ค่ะ คะ นะ หน่อย กรุณา ขอ ต้องการ อยาก อย่างไร ยังไง เมื่อไหร่ ได้ ให้ จะ ที่ ของ
        ไหม และ เป็น มี ยัง แล้ว การ ความ""",
    )
)
_NEGATIONS = re.compile(r"cannot|\w+n't")
_DANGLING = frozenset({"not", "no", "不", "没", "没有", "无法", "ไม่"})


class Word(NamedTuple):
    text: str
    topical: bool
    """False for filler, numbers, particles and Japanese verbs."""
    spaced: bool
    run: int
    """Counts the text's stretches between punctuation and changes of spacing."""


def words_of(text: str) -> list[Word]:
    text = _ADDRESS.sub(".", text[:READ_UP_TO].lower().replace("’", "'"))
    words: list[Word] = []
    run = end = 0
    for match in _RUN.finditer(text):
        if match[1] or text[end : match.start()].strip() or (words and not words[-1].spaced):
            run += 1
        end, word = match.end(), match[0]
        if match[1]:
            words += [Word(part, topical, False, run) for part, topical in _segmented(word)]
        else:
            topical = word not in FILLER and len(word) <= 30 and not word.isdigit()
            words.append(Word("not" if _NEGATIONS.fullmatch(word) else word, topical, True, run))
    return words


def _segmented(run: str) -> Iterator[tuple[str, bool]]:
    """The words of a run without spaces, by ICU's dictionaries, and whether each is topical."""
    from icu4py.breakers import WordBreaker

    found = list(WordBreaker(run, "und"))
    words: list[str] = []
    # What the dictionary lacks comes in bits, which belong together.
    for bit, parts in groupby(found, _kind_of_bit):
        some = list(parts)
        words += ["".join(some)] if bit else some
    for word, following in pairwise([*words, ""]):
        # The dictionary cuts a Japanese verb from its ending, and the stem is no word.
        inflected = _KANA.match(following) and not _AFTER_NOUNS.match(following)
        stem = inflected and _HAN.match(word) and (len(word) == 1 or word not in found)
        yield word, not (stem or word in FILLER or _KANA.search(word))


def _kind_of_bit(word: str) -> str | None:
    bit = _BIT.fullmatch(word)
    return bit.lastgroup if bit and word not in FILLER else None


def phrases(texts: Sequence[str]) -> Iterator[set[str]]:
    """Of each of a group's texts, the runs of up to four words with the filler between them left
    out: "lost my card" gives "lost card". In a script without spaces, filler ends a run."""
    for words in _own_words(list(_with_compounds([words_of(text) for text in texts]))):
        runs = [[word for word in words if word.spaced and word.topical]]
        runs += topical_runs([word for word in words if not word.spaced])
        yield {phrase for run in runs for phrase, _ in spans(run)}


def _with_compounds(texts: list[list[Word]]) -> Iterator[list[Word]]:
    """Two unspaced words that these texts mostly use together are one: รหัส, ผ่าน is "password"."""
    runs = [run for words in texts for run in topical_runs(words) if not run[0].spaced]
    uses = Counter(word.text for run in runs for word in run)
    pairs = Counter(pair for run in runs for pair in pairwise(word.text for word in run))
    for words in texts:
        joined = words[:1]
        for one, other in pairwise(words):
            together = pairs[one.text, other.text] if one.run == other.run else 0
            if together >= max(
                FEWEST_TEXTS, COMPOUND_SHARE * max(uses[one.text], uses[other.text])
            ):
                joined[-1] = one._replace(text=joined[-1].text + other.text)
            else:
                joined.append(other)
        yield joined


def _own_words(texts: list[list[Word]]) -> Iterator[list[Word]]:
    """Of a long text, the first words that its writer chose, and not a form or a program."""
    stretches = [list(_stretches(words)) if len(words) > OPENING else [] for words in texts]
    uses = Counter(wording for some in stretches for wording in {wording for _, wording in some})
    least = max(FEWEST_TEXTS, FORM_SHARE * sum(map(bool, stretches)))
    for words, some in zip(texts, stretches, strict=True):
        copied = {place for places, wording in some if uses[wording] >= least for place in places}
        own = [word for place, word in enumerate(words) if place not in copied]
        # An automatic reply is all form, and can be named by nothing else.
        yield (own if sum(word.topical for word in own) >= FORM_WORDS else words)[:OPENING]


def _stretches(words: list[Word]) -> Iterator[tuple[range, tuple[str, ...]]]:
    """What writers seldom share by chance: several words in a row, or two as in "Type: Bug"."""
    texts = ["0" if _DIGIT.search(word.text) else word.text for word in words]
    for start, (one, other) in enumerate(pairwise(words)):
        if one.topical and other.topical and one.run != other.run and one.spaced and other.spaced:
            yield range(start, start + 2), tuple(texts[start : start + 2])
        if (end := start + FORM_WORDS) <= len(words):
            yield range(start, end), tuple(texts[start:end])


def topical_runs(words: Sequence[Word]) -> list[list[Word]]:
    """The stretches that no filler or punctuation breaks."""
    runs = groupby(words, lambda word: (word.run, word.topical))
    return [list(run) for (_, topical), run in runs if topical]


def spans(run: Sequence[Word]) -> Iterator[tuple[str, Sequence[Word]]]:
    """Each part of a run of topical words that could be a name, written out and as words."""
    for start, first in enumerate(run):
        texts: list[str] = []
        for last in run[start : start + (MOST_WORDS if first.spaced else MOST_UNSPACED_WORDS)]:
            if last.text in texts:
                break
            texts.append(last.text)
            phrase = (" " if first.spaced else "").join(texts)
            # Without spaces, some words of a run may well begin or end inside a compound.
            whole = first.spaced or len(texts) in (1, len(run))
            if whole and last.text not in _DANGLING and 1 < len(phrase) <= 48:
                yield phrase, run[start : start + len(texts)]
