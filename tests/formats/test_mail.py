import mailbox
from email.message import EmailMessage

import pytest

from newkind import InputError
from newkind.formats import open_table, read


def mail(subject="Lost card", body="I lost my card.", **content):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Zoë Berg <zoe@example.com>"
    message["To"], message["Message-ID"] = "help@example.com", "<1@example.com>"
    message["Date"] = "Mon, 03 Mar 2025 10:14:00 +0100"
    message.set_content(body, **content)
    return message


def rows(path):
    with open_table(path) as table:
        return [row for batch in table.batches(100) for row in batch]


def test_a_mail_is_a_row_without_its_attachments(save):
    message = mail()
    message.add_alternative("<p>As a page</p>", subtype="html")
    message.add_attachment("A log", filename="log.txt")
    assert rows(save("one.eml", bytes(message))) == [
        {
            "subject": "Lost card",
            "body": "I lost my card.",
            "from": "Zoë Berg <zoe@example.com>",
            "to": "help@example.com",
            "date": "2025-03-03T10:14:00+01:00",
            "message_id": "1@example.com",
        }
    ]


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize(
    ("charset", "text"),
    [("utf-8", "Grüße 🙂"), ("koi8-r", "Потерял карту"), ("iso-2022-jp", "カードを紛失")],
)
def test_charsets(save, charset, text, cte):
    [row] = rows(save("one.eml", bytes(mail(text, text, charset=charset, cte=cte))))
    assert (row["subject"], row["body"]) == (text, text)


@pytest.mark.parametrize(
    ("named", "used", "text"),
    [
        ("us-ascii", "utf-8", "Grüße aus Köln"),
        ("no-such-set", "utf-8", "Grüße aus Köln"),
        ("iso-8859-1", "cp1252", "It’s 5 €"),
        ("gb2312", "gb18030", "朱镕基的密码"),
    ],
)
def test_a_misnamed_charset_and_raw_headers(save, named, used, text):
    content = f"Subject: {text}\nContent-Type: text/plain; charset={named}\n\n{text}"
    [row] = rows(save("one.eml", content, used))
    assert (row["subject"], row["body"]) == (text, text)


def test_a_mail_of_only_html_gives_its_text(save):
    page = "<style>p {color: red}</style><p>Fish &amp;\nchips</p>"
    assert (
        rows(save("one.eml", bytes(mail(body=page, subtype="html"))))[0]["body"] == "Fish & chips"
    )


def test_flowed_lines_are_joined_and_malformed_headers_do_no_harm(save):
    head = 'From: "\nDate: soon\nMessage-ID: <\nContent-Type: text/plain; format=flowed\n\n'
    [row] = rows(save("one.eml", f"{head}I lost \nmy card\n-- \nZoe"))
    assert (row["body"], row["date"]) == ("I lost my card\n-- \nZoe", "")


def test_an_mbox_has_labels_only_if_a_column_is_named(tmp_path):
    box = mailbox.mbox(path := tmp_path / "all.mbox")
    bodies = ["First.\nFrom now on, write.", "Second."]
    for body in bodies:
        box.add(mail(body=body))
    box.close()
    assert [row["body"] for row in rows(path)] == bodies
    with pytest.raises(InputError, match="mails but no labels"):
        read(path)
    assert read(path, label="to").labels == ["help@example.com"] * 2


def test_a_folder_has_a_subfolder_for_each_class(save, tmp_path):
    save("in/cards/1.eml", bytes(mail()))
    save("in/refunds/2.EML", bytes(mail("Refund", "Pay me back.")))
    save("in/refunds/receipt.png", b"")
    examples = read(tmp_path / "in", text="body")
    assert (examples.items, examples.labels) == (
        ["I lost my card.", "Pay me back."],
        ["cards", "refunds"],
    )
    assert any("receipt.png" in note for note in examples.notes)


@pytest.mark.parametrize(("name", "cause"), [("a.eml", "no headers"), ("a.mbox", "not an mbox")])
def test_other_content_is_refused(save, name, cause):
    with pytest.raises(InputError, match=cause):
        rows(save(name, "text,label\nhello,greeting\n"))
