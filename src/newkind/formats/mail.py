"""Mails, one in an .eml file or many in an mbox. Attachments are left out."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from newkind.errors import Option, Step
from newkind.formats.rows import Row, Rows
from newkind.formats.source import ENCODINGS, Source
from newkind.items.checking import LONGEST_TEXT

COLUMNS = ["subject", "body", "from", "to", "date", "message_id"]

# Mail programs write these names for the larger sets that grew out of them.
SUPERSETS = {
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "ks_c_5601-1987": "cp949",
    "tis-620": "cp874",
    "windows-874": "cp874",
}


def read_one(source: Source) -> Rows:
    return _table(source, iter([row_of(source)]))


def read_box(source: Source) -> Rows:
    import mailbox

    if source.file.read(5) not in (b"From ", b""):
        raise source.error("is not an mbox, whose first line starts with 'From '. Export it again.")
    box = source.closing.enter_context(closing(mailbox.mbox(str(source.path), create=False)))
    mails = (re.sub(rb"(?m)^>(?=>*From )", b"", box.get_bytes(key)) for key in box.iterkeys())
    return _table(source, (_row(source, _parsed(source, mail)) for mail in mails))


def row_of(source: Source) -> Row:
    """The mail in an .eml file."""
    mail = _parsed(source, source.file.read().removeprefix(b"\xef\xbb\xbf").lstrip())
    if not any(name in mail for name in ("from", "to", "subject", "date", "content-type")):
        raise source.error("is not a mail, since it has no headers. Save it again as .eml.")
    return _row(source, mail)


def _table(source: Source, rows: Iterator[Row]) -> Rows:
    # Addresses repeat as labels do, and would be taken for them.
    if source.needs_labels and not source.label and not source.assume_header:
        raise source.error(
            "has mails but no labels. Put each class's .eml files in a folder of its name, pass ",
            *(Option("label", "to"), " to learn who gets them, or use ", Step("discover"), "."),
        )
    return Rows(list(COLUMNS), rows)


def _parsed(source: Source, mail: bytes) -> EmailMessage:
    try:
        return message_from_bytes(mail, policy=policy.default)
    except (RecursionError, IndexError, ValueError) as error:
        raise source.error("has a mail whose parts cannot be told apart. Remove it.") from error


def _row(source: Source, mail: EmailMessage) -> Row:
    from newkind.items.reading.markup import rendered

    body = _body(mail, "plain") or rendered(_body(mail, "html"), page=True).strip()
    if len(body) > LONGEST_TEXT:
        source.note(f"Cut a mail to its first {LONGEST_TEXT:,} characters.")
    raw = {name.lower(): value for name, value in mail.raw_items()}
    subject, sender, to, date, key = (
        _header(raw.get(name, ""), mail.get_content_charset())
        for name in ("subject", "from", "to", "date", "message-id")
    )
    try:
        date = parsedate_to_datetime(date).isoformat()
    except (ValueError, OverflowError):
        date = ""
    cells = subject, body[:LONGEST_TEXT], sender, to, date, key.strip("<>")
    return dict(zip(COLUMNS, cells, strict=True))


def _body(mail: EmailMessage, subtype: str) -> str:
    if (part := mail.get_body((subtype,))) is None:
        return ""
    content = part.get_payload(decode=True)
    text = _decoded(content, part.get_content_charset()) if isinstance(content, bytes) else ""
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # a line that ends in a space goes on
        joiner = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)(?<!^--)(?<!>) \n(?=[^>\n])", joiner, text)
    return text.strip()


def _header(raw: str, charset: str | None) -> str:
    """Each is read as a subject is, since the parser of addresses fails on malformed ones."""
    text = _decoded(raw.encode(errors="surrogateescape"), "utf-8", charset)
    return str(policy.default.header_factory("subject", " ".join(text.split())))


def _decoded(content: bytes, *charsets: str | None) -> str:
    """By the first charset that fits. A mail may name a wrong or unknown one, or none."""
    for charset in (*filter(None, charsets), "utf-8"):
        with suppress(LookupError, ValueError):
            return content.decode(SUPERSETS.get(charset, charset))
    import chardet

    guess = chardet.detect(content, include_encodings=ENCODINGS, no_match_encoding="utf-8")
    return content.decode(guess["encoding"] or "utf-8", errors="replace")
