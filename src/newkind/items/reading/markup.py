"""A text as the lines that a viewer shows, whether it is plain, Markdown or HTML."""

import html
import re
from html.parser import HTMLParser

from newkind.items.cleaning import tidy

CODE = "\t"
"""Starts a line of a code block. No other line starts with a space, so no rule takes it for one."""

HEAD, TAIL = 16_000, 4_000  # characters of a very long text in which its message is sought

_BLOCKS = "address article blockquote body center dd details div dl dt footer h1 h2 h3 h4 h5 h6"
_BLOCKS += " header hr html li main ol p pre section summary table tbody td tfoot th thead tr ul"
_INLINE = "a abbr b big br code col colgroup em font i img kbd link meta s small span strike"
_INLINE += " strong sub sup tt u wbr"
_UNSEEN = "head script style title"
BLOCKS, UNSEEN = frozenset(_BLOCKS.split()), frozenset(_UNSEEN.split())
NAMES = BLOCKS | UNSEEN | frozenset(_INLINE.split())

# Tags that are in use touch a text or start a line. Those that are talked about do neither.
_IN_USE = re.compile(
    r"<br ?/?>[\w<\r\n]|[\w.,!?>]<br ?/?>|<br ?/?> ?<br|[^\s<]</p>|^</p>"
    r"|^<(?:!--|!doctype html|html|body|details|img |div dir=)"
    r"|\A\s*+<(?:p|div|span|table|font|h\d|ul|b|strong|meta|style|head)\b[^<>]*+>(?s:.*)>\s*+\Z",
    re.IGNORECASE | re.MULTILINE,
)
_PAGE = re.compile(r"\s*+<(?!!--|img|details)")
_CODE = re.compile(r"(```(?s:.*?)```|`[^`\n]++`)")
_MARKUP = re.compile(
    r"(?P<unseen><!--(?:(?!<!--).)*?-->|<(?:!doctype|\?xml|!\[)[^<>]*+>)"
    r"|</?(?P<name>[a-z][a-z0-9]*+(?::[a-z]++)?)"
    r"""(?:\s++[\w:-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?)*+\s*+/?>|<""",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:nbsp|amp|quot|apos|[lg]t|[lr][sd]quo|#\d{2,6}|#x[0-9a-fA-F]{2,5});")
_ENTITY_ALONE = re.compile(r"(?<!\S)&(?:(?!amp|[lg]t)#?\w++;)?(?!\S)")  # so it is talked about
_HUGE_NUMBER = re.compile(r"&(?=#\d{9})")  # Python refuses to convert thousands of digits
_SIGNATURE = re.compile(r"signature", re.IGNORECASE)
_HIDDEN = re.compile(r"display: ?none", re.IGNORECASE)
_FENCE = re.compile(r"(?:```++|~~~++) ?([\w+#-]*+)")

# Exports often lose line breaks. These are sure enough to start a line, wherever they stand.
_LOST_BREAK = re.compile(
    r" (?=-{2,10} ?(?:Original|Forwarded) [Mm]essage|From: [^:]{3,120} (?:Sent|Date): "
    r"|(?:Sent from my|Get Outlook for) (?:iP|iOS|Android|Samsung|Galaxy))"
    r"|(?<=[.!?]) (?=-- [A-Z])"
    r"| (On (?=[^:]{0,40}\d{4})(?:[^:]|:\d){8,120}? wrote:)"
    r"| ((?:(?:Kind|Best|Warm|Many thanks and|Thanks and) [Rr]egards,?|Regards,"
    r"|(?:Yours s|S)incerely,)(?= [A-Z])) ((?:[A-Z][\w'.-]{1,20}(?: |,|$)){1,2})"
    r"|(?<=[.!?]) ((?:Thanks|Thank you|Many thanks|Cheers|Best|Best wishes),)"
    r" ((?:[A-Z][a-z]{1,20}(?: |$)){2}|[A-Z][a-z]{1,20}$)"
)


def lines_of(text: str) -> list[str]:
    """Tidied lines, with a blank one between paragraphs."""
    if _ENTITY.search(text) and not (_has_html(text) or _ENTITY_ALONE.search(text)):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if _has_html(text):
        text = rendered(text, page=bool(_PAGE.match(text)) and "```" not in text)
    if len(text) > HEAD + TAIL:
        text = f"{text[:HEAD]}\n{text[-TAIL:]}"
    if "\n" not in text.strip():
        text = _LOST_BREAK.sub(lambda at: "\n".join(["", *filter(None, at.groups()), ""]), text)
        text = text.replace("\n-- ", "\n--\n")
    lines, fenced = [], False
    for line in map(tidy, text.splitlines()):
        if fence := _FENCE.fullmatch(line):
            fenced = bool(fence[1]) or not fenced
        else:
            lines.append(CODE + line if fenced and line else line)
    return lines


def _has_html(text: str) -> bool:
    return "<" in text and bool(_IN_USE.search(_CODE.sub("``", text)))


def rendered(text: str, *, page: bool) -> str:
    """HTML as text. A `page` is all HTML; otherwise line breaks and Markdown's code stay.

    The parser gets only whole tags of HTML's own. It would swallow `<anna@example.com>` and
    `List<int>`, and its time grows with the square of the number of unclosed ones."""
    lowered = text.lower()
    unclosed = {name for name in UNSEEN if f"</{name}>" not in lowered}

    def checked(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        if (name in NAMES and name not in unclosed) or ":" in name:
            return found[0]
        return "" if found["unseen"] else "&lt;" + found[0][1:]

    parts = [text] if page else _CODE.split(text)
    parts[1::2] = map(html.escape, parts[1::2])
    parts[::2] = [_MARKUP.sub(checked, part) for part in parts[::2]]
    viewer = _Viewer(keeps_breaks=not page)
    viewer.feed(_HUGE_NUMBER.sub("&amp;", "".join(parts)))
    viewer.close()
    return "".join(viewer.shown)


class _Viewer(HTMLParser):
    """Writes quotations and signatures as a plain-text mail marks them."""

    def __init__(self, *, keeps_breaks: bool) -> None:
        super().__init__()
        self.shown = ["\n"]
        self._keeps_breaks = keeps_breaks
        self._open = {"blockquote": 0, "pre": 0}
        self._unseen_tag, self._unseen_depth = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        hidden = tag in ("div", "span") and _HIDDEN.search(named.get("style") or "")
        if self._unseen_depth:
            self._unseen_depth += tag == self._unseen_tag
        elif tag in UNSEEN or hidden:
            self._unseen_tag, self._unseen_depth = tag, 1
        else:
            self._pass(tag, 1)
            if tag in BLOCKS and _SIGNATURE.search(f"{named.get('class')} {named.get('id')}"):
                self.handle_data("--")
                self.shown.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= tag == self._unseen_tag
        elif tag != "br":
            self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        if self._unseen_depth:
            return
        if not (self._keeps_breaks or self._open["pre"]):
            data = data.replace("\r", " ").replace("\n", " ")
        for line in data.splitlines(keepends=True):
            if self.shown[-1].endswith("\n"):
                line = line.lstrip(" \t")
                if self._open["blockquote"] and line:
                    line = f"> {line}"
            if line:
                self.shown.append(line)

    def _pass(self, tag: str, step: int) -> None:
        if tag in self._open:
            self._open[tag] = max(self._open[tag] + step, 0)
        if tag in ("td", "th") and self.shown[-1].rstrip().endswith(":"):  # a label and its value
            self.shown[-1] = self.shown[-1].rstrip() + " "
        elif tag == "br" or (tag in BLOCKS and not self.shown[-1].endswith("\n")):
            self.shown.append("\n")
        if tag in ("p", "table", "hr"):
            self.shown.append("\n")
