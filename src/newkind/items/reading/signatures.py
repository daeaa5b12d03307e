"""A mail without its greeting and its signature."""

import re

from newkind.items.reading.markup import CODE

LONGEST = 25  # lines of a signature

_NAME = r"(?:[^\W\d_a-zß-ÿа-я][\w'’.-]{0,24}+)"
_NAMES = rf"{_NAME}(?: (?:(?:van|von|der?|del|d[ai]|bin|al) ){{0,2}}{_NAME}){{0,3}}"
_GREETING = re.compile(
    r"(?i:hi|hello|hey|hiya|dear|greetings|(?:good )?(?:morning|afternoon|evening)|good day"
    r"|hallo|liebe[rs]?"
    r"|guten (?:tag|morgen)|sehr geehrte[rs]?|bonjour|hola|buenos días|ciao|olá|beste|hej)"
    r"(?:,? (?i:there|all|everyone|folks|guys|team|support|customer|service|care|help ?desk|sirs?"
    rf"|or|madam|sir/madam|damen und herren|zusammen)| {_NAME}(?=.{{0,30}}[,:]$)){{0,4}}[,.!:]?"
    r"|(?i:to whom it may concern|(?:i )?hope (?:you(?: are|'re) (?:doing )?well"
    r"|this (?:\w++ )?finds you well|all is well))[,.!:]?"
)
# A closing has one of these words, and no others but the polite ones.
_FAREWELL = (
    r"regards|wishes|thanks?|thx|tia|br|rgds|sincerely|faithfully|yours|cheers|best|warmly"
    r"|respectfully|cordially|appreciated?|grateful|gratitude|look(?:ing)? forward"
    r"|take care|talk soon"
    r"|have a \w++ (?:day|weekend)|gr(?:ü|ue|u)(?:ß|ss)(?:en?)?|mfg|danke?|cordialement|salutations"
    r"|merci|saludos?|atentamente|gracias|atenciosamente|obrigad[oa]|saluti|grazie|groet(?:en|jes)?"
    r"|hälsning(?:ar)?|mvh|pozdrawiam|уважением|спасибо|よろしくお願い(?:いた)?します|此致|谢谢"
)
_POLITE = (
    r"with|very|kind(?:est)?|warm(?:est)?|many|much|so|a|lot|again|in|advance|for|you|your|the|all"
    r"|and|i|we|to|from|hearing|reply|response|help|time|support|assistance|cooperation|attention"
    r"|any|would|will|be|is|it|really|greatly|most|this|on|matter|prompt|quick|swift|advice|patience"
    r"|consideration|understanding|back|looking|into|of|taking|good|great|always|as|am|i'm|i'd"
    r"|truly|soon|mit|freundlichen?|besten?|vielen?|lieben?|herzlichen?|im|voraus|bien|d'avance|un"
    r"|muchas|cordiales|cordiali|distinti|met|vriendelijke|med|vänliga?|с"
)
_OFFER = re.compile(
    r"(?i:please )?(?i:let me know|(?:feel free|do not hesitate) to \w++ me)"
    r" if you (?:need|require|have) (?:any|more|further)[\w ]{0,30}[.!]?"
)
_CLOSING = re.compile(
    rf"(?i:(?:(?:{_POLITE}) ){{0,8}}(?:{_FAREWELL})"
    rf"(?:[,.!]? (?:[&/] )?(?:{_FAREWELL}|{_POLITE})\b){{0,12}}+)"
    rf"(?:[,.!。]{{0,3}}|[,.!]? ?[,–—-] ?(?P<name>{_NAMES})(?: ?[,|(].{{0,120}})?"
    rf"|(?<![Bb]est)[.!]? {_NAME})"
)
_PERSON = re.compile(rf"[-–—~*_]{{0,2}} ?{_NAMES}[*_]{{0,2}}(?: ?[,|(</–—·•-].{{0,160}})?")
_CONTACT = re.compile(
    r"\w@[\w-]++\.[a-z]|\+\d[\d ().-]{7}|\(\d{3}\) ?\d{3}|\b\d{3}[.-]\d{3}[.-]\d{4}\b"
    r"|\b0\d{2,4} \d{3,4} ?\d{3,4}\b|\b(?i:tel|phone|mob|mobile|cell|fax|ext)\b\W{1,3}\d"
    r"|\bwww\.|\b(?:Ltd|LLC|LLP|Inc|GmbH|Manager|Director|Officer|Engineer|Analyst|Consultant"
    r"|Assistant|Coordinator|Specialist|Founder|President|CEO|CFO|CTO|Head of"
    r"|Administrator|Associate|Executive|Supervisor|Developer|Professor|Owner|Partner|Department)\b"
)
# Signs that the writer is still speaking.
_SPEECH = re.compile(
    r"^\W?(?i:p\.? ?s\b|edit\b|update\b|also\b|btw\b)|\?$|^#|\b(?:I|i|[Mm]y|[Ii]ch|[Jj]e)[ '’]"
    r"(?!working|work )|(?i:\b(?:error|not|cannot|fail(?:s|ed)?)\b|n['’]t\b)"
)
_POSTSCRIPT = re.compile(r"\W?(?:p\.? ?s|edit|update|also|btw)\b", re.IGNORECASE)
_SIGN_OFF = re.compile(r"[^\W\d]++(?: [^\W\d]++){0,3},")  # in any language, if a name follows
_DASHES = re.compile(r"--|—|__")
_RULE = re.compile(r"[-_=*~—–─━ ]{2,}")


def unsigned(lines: list[str]) -> list[str]:
    start = [place for place, line in enumerate(lines) if line][:3]
    greetings = [place for place in start if _GREETING.fullmatch(lines[place])]
    lines = [line for place, line in enumerate(lines) if place not in greetings]
    filled = [place for place, line in enumerate(lines) if line and not _RULE.fullmatch(line)]
    if not filled:
        return []
    first = filled[0] if _CLOSING.fullmatch(lines[filled[0]]) else filled[0] + 1
    for place in range(max(first, filled[-LONGEST:][0]), len(lines)):
        if not lines[place]:
            continue
        rest = [lines[later] for later in filled[-LONGEST:] if later > place]
        end = next((at for at, line in enumerate(rest) if _POSTSCRIPT.match(line)), len(rest))
        if _starts_signature(lines, place, rest[:end], letter=bool(greetings)):
            return _without_closings(lines[:place]) + rest[end:]
    return lines


def _without_closings(lines: list[str]) -> list[str]:
    while lines and (not (last := lines[-1]) or _CLOSING.fullmatch(last) or _OFFER.fullmatch(last)):
        lines.pop()
    return lines


def _starts_signature(lines: list[str], place: int, rest: list[str], *, letter: bool) -> bool:
    line = lines[place]
    dashes, closing = _DASHES.fullmatch(line), _CLOSING.fullmatch(line)
    signed = bool(rest and _SIGN_OFF.fullmatch(line) and _PERSON.fullmatch(rest[0]))
    signed = signed and not (
        _SPEECH.search(line) or rest[0].endswith(",") or lines[place - 1].endswith((",", ":"))
    )
    if not (dashes or closing or signed or _PERSON.fullmatch(line)):
        return False
    if any(later.startswith(CODE) for later in rest):
        return False
    if dashes or closing or signed:
        if not rest:
            return True
        named = (closing and closing["name"]) or _PERSON.fullmatch(rest[0])
        named = named or (line == "--" and not _is_sentence(rest[0]))
        if not any(lines[:place]):  # "Thanks, Anna" may open a mail too
            return bool(named) and not any(map(_is_sentence, rest))
        if named and not _SPEECH.search(rest[0]):
            return not any(re.search(r"^#|\b(?:I|[Mm]y) (?!work)", later) for later in rest)
        # After a mere "Thanks", a form may go on with versions and settings.
        ends = "hank" not in line or len(rest) == 1 or any(map(_CONTACT.search, rest))
        return ends and not any(map(_is_sentence, rest))
    # A name with nothing to announce it counts only with an address, or at the end of a letter.
    before = next(filter(None, reversed(lines[:place])), "")
    if before.endswith(":") or before.startswith("#") or any(map(_is_sentence, [line, *rest[:2]])):
        return False
    if any(map(_SPEECH.search, rest)):
        return False
    if any(map(_CONTACT.search, [line, *rest[:5]])):
        return bool(rest) or not lines[place - 1] or "|" in line
    apart = not lines[place - 1] and before.endswith((".", "?", "!")) and line[-1].isalpha()
    return not rest and len(line.split()) <= 3 and (letter or apart or line[0] in "–—~")


def _is_sentence(line: str) -> bool:
    """Names, titles and addresses have few words in lower case."""
    words = line.split()
    plain = sum(word.isalpha() and word.islower() for word in words)
    return bool(_SPEECH.search(line)) or (plain >= 3 and plain > len(words) / 2)
