"""Take a thread apart into its mails, the newest first, without their headers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from newkind.items.reading.length import FAULT
from newkind.items.reading.notices import without_notices
from newkind.items.reading.signatures import LONGEST, unsigned

DEEPEST = 6  # quotations within quotations
LONGEST_ATTRIBUTION = 250  # characters

_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev"
    r"|kirjoitti|napisał|napsal|yazdı|написал|пишет|menulis|đã viết)"
    r"|写道|寫道|書きました|작성|เขียนว่า",
    re.IGNORECASE,
)
_DATE = re.compile(r"\b(?:19|20)\d\d(?!\d)|\d[/.-]\d\d?[/.-]\d\d|\d:\d\d")
_ADDRESS = re.compile(r"\w@[\w-]++\.\w")
_NAME_WROTE = re.compile(r"(?:[A-Z][\w.'-]++ ){2,4}wrote:")
_OPENING = re.compile(r"-*+ ?(?:On|Am|Le|El|Em|Il|Op|Den|W dniu) ")
_FORWARD = re.compile(
    r"[-_ ]*+(?:(?:begin )?forwarded (?:message|by)|(?:anfang der )?weitergeleitete"
    r"|(?:début du )?message (?:transféré|réexpédié)|(?:inicio del )?mensaje reenviado"
    r"|mensagem encaminhada|messaggio inoltrato|(?:begin )?doorgestuurd bericht"
    r"|пересылаемое сообщение|転送されたメッセージ|转发的?邮件)(?:.{0,80}[-:])?",
    re.IGNORECASE,
)
_ORIGINAL = re.compile(
    r"[-_=* ]{2,}+(?:original (?:message|e-?mail)|reply message|previous message"
    r"|ursprüngliche nachricht|original-?nachricht|message d'origine|mensaje original"
    r"|mensagem original|messaggio originale|oorspronkelijk bericht|исходное сообщение"
    r"|元のメッセージ|原始邮件) ?[-_=* ]++"
    r"|\W*+(?:please |write |type )?(?:\w++ ){0,4}(?:reply|respond|write)(?: \w++){0,3}"
    r" (?:above|below) this line\b.{0,60}",
    re.IGNORECASE,
)
_BANNER = re.compile(r"-{3,}+[^-]++-{3,}")
_SENDER = "from|von|de|da|van|från|fra|od|от|差出人|送信者|发件人|寄件者|보낸 사람"
_SUBJECT = "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|тема|件名|主题"
_SENT = (
    "sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|inviato|data|verzonden|skickat"
    "|sendt|wysłano|отправлено|дата|送信日時|日付|发送时间|日期"
)
_OTHER = "to|b?cc|reply-to|importance|attachments|an|à|a|para|aan|till?|do|кому|宛先|收件人|抄送"
_HEADER = re.compile(
    rf"\**+(?:(?P<sender>{_SENDER})|(?P<subject>{_SUBJECT})|(?P<sent>{_SENT})|{_OTHER})"
    r" ?[:：]\**+ ?(?P<value>.*)",
    re.IGNORECASE,
)
_RUN_ON_HEADERS = re.compile(r"From: [^:]{3,120} (?:Sent|Date): .{6,400}? Subject: (.*)")
_PREFIXES = re.compile(r"\A(?:(?:re|aw|sv|fwd?|wg|tr|rv) ?: ?)++", re.IGNORECASE)
_QUOTE = re.compile(r">(?!>> ?[\w.]++ ?[(=]|>> (?:import|from) |=| ?\d++ ?\w{0,8}$) ?")
_POINTER = re.compile(
    r"\b(?:fyi|fwd?|re|hi|hello|please|pls|see|the|below|attached|any|updates?|news|on|this|advise"
    r"|can|could|you|help|with|look|into|at|bump|reminder|following|up|just|thanks|forwarding)\b",
    re.IGNORECASE,
)


@dataclass
class Mail:
    quoted: bool
    """False for the newest mail and for those that it forwards."""
    lines: list[str] = field(default_factory=list)


def mails(lines: list[str], depth: int = 0) -> Iterator[Mail]:
    mail = Mail(quoted=False)
    marked: list[str] = []  # the lines that start with ">", without it
    at, announced = 0, False
    while at < len(lines):
        line, taken = lines[at], 1
        if _QUOTE.match(line):
            block = []
            while at < len(lines) and (quote := _QUOTE.match(lines[at])):
                block.append(lines[at][quote.end() :])
                at += 1
            if marked or announced or _is_reply(mail.lines, block, lines[at : at + 2 * LONGEST]):
                marked += block
            else:
                mail.lines += block
            continue
        if (forward := _FORWARD.fullmatch(line)) or _ORIGINAL.fullmatch(line):
            yield mail
            mail, announced = Mail(quoted=not forward), True
        elif taken := _attribution(lines[at : at + 3]):
            if _QUOTE.match(next(filter(None, lines[at + taken : at + taken + 4]), "")):
                marked.append("")  # the writer may go on under the quotation
            else:
                yield mail
                mail = Mail(quoted=True)
        elif headers := _headers(lines[at : at + 12], announced=announced):
            taken, subject = headers
            if mail.lines and _BANNER.fullmatch(mail.lines[-1]):  # in a language not listed
                mail.lines.pop()
            if not announced and any(mail.lines):
                yield mail
                mail = Mail(quoted=True)
            mail.lines.append(_PREFIXES.sub("", subject))
            announced = False
        else:
            mail.lines.append(line)
            taken, announced = 1, announced and not line
        at += taken
    yield mail
    if marked and depth < DEEPEST:
        for older in mails(marked, depth + 1):
            # Apple Mail marks what it forwards as a quotation.
            yield Mail(older.quoted or mail.quoted or any(mail.lines), older.lines)


def says_something(lines: list[str]) -> bool:
    """Not so for "FYI, see below" or "Any update?", which only point at the quotation."""
    return any(map(str.isalnum, _POINTER.sub("", " ".join(lines))))


def _is_reply(before: list[str], block: list[str], after: list[str]) -> bool:
    """Whether a quotation that names no writer is an earlier mail, which stands above or below
    the message. People also quote errors and manuals, and those are part of what they say."""
    if any(
        _attribution(block[at : at + 3]) or _headers(block[at : at + 12])
        for at in range(3)
        if block[at:]
    ):
        return True
    last = next(filter(None, reversed(before)), "")
    if last.endswith(":") or FAULT.search(block[0]):
        return False
    return not any(unsigned(without_notices(after))) if last else after[:1] == [""]


def _attribution(lines: list[str]) -> int:
    """How many of the first lines say who wrote what follows: "On 3 May 2026, Anna wrote:"."""
    for count in range(1, len(lines) + 1 if _OPENING.match(lines[0]) else 2):
        joined = " ".join(lines[:count])
        if len(joined) > LONGEST_ATTRIBUTION or not lines[count - 1]:
            break
        if _NAME_WROTE.fullmatch(joined):
            return count
        if joined.endswith((":", "：", ">", "--", " wrote")):
            wrote = joined[-1] != ">" and _WROTE.search(joined)
            dated, addressed = _DATE.search(joined), _ADDRESS.search(joined)
            marked = any(line.startswith(">") for line in lines[count:])
            signs = sum(map(bool, (wrote, dated, addressed, marked and (wrote or addressed))))
            return count if signs >= 2 and not re.search(r"\b(?:I|[Yy]ou|[Mm]y) ", joined) else 0
    return 0


def _headers(lines: list[str], *, announced: bool = False) -> tuple[int, str] | None:
    """How many of the first lines are a mail's headers, and its subject."""
    if run_on := _RUN_ON_HEADERS.match(lines[0]):
        return 1, run_on[1]
    found: dict[str, str] = {}
    count = 0
    for place, line in enumerate(lines):
        if header := _HEADER.fullmatch(line):
            kind = next((kind for kind in ("sender", "subject", "sent") if header[kind]), "other")
            if kind in found and kind != "other":
                break
            found[kind], count = header["value"], place + 1
        elif not (line and place and (place == count or _ADDRESS.search(line))):
            break  # else it may be the rest of a long header, if another one follows
    # A journey or a payment also has a From, a To and a Date.
    sure = announced or "subject" in found or _ADDRESS.search(found.get("sender", ""))
    enough = "sender" in found and len(found) >= 2 if not announced else found
    return (count, found.get("subject", "")) if sure and enough else None
