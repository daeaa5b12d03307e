import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind import Model
from newkind.items.cleaning import tidy
from newkind.items.reading import find_templates, read

ASK = "My card has not arrived."
OLD = "What is the exchange rate?"
WROTE = "On Mon, 3 Mar 2025 at 10:14, Help <help@example.com> wrote:"
HEADERS = "From: Help <help@example.com>\nSent: 3 March 2025 10:14\nTo: Anna\nSubject:"
LEGAL = "This email and its attachments are confidential. If you got it in error, delete it."

WRAPPED = [
    f"Hi team,\n\n{ASK}\n\nKind regards,\nAnna Berg\nSales Manager\nWe make work flow.",
    f"{ASK}\r\n\r\nThanks in advance for your help!\r\n\r\ncheers\r\nanna",
    f"{ASK}\n-- \nAnna\nWell done is better than well said.",
    f"{ASK}\nAnna Berg\nAcme\n+44 20 7946 0000",
    f"{ASK}\n\nMit freundlichen Grüßen\nAnna Berg",
    f"{ASK}\n\nSent from my iPhone",
    f"{ASK} Sent from my iPhone",
    f"{ASK} Best regards, Anna Berg Acme Ltd",
    f"{ASK}\n\n{WROTE}\n> {OLD}\n>> {OLD}",
    f"{ASK}\n\n{WROTE.replace('<', '<' + chr(10))}\n\n{OLD}",
    f"{WROTE}\n> {OLD}\n\n{ASK}",
    f"{ASK} {WROTE} > {OLD}",
    f"{ASK}\n\n> {OLD}\n\nThanks,\nAnna",
    f"> {OLD}\n\n{ASK}",
    f"{ASK}\n\n-----Original Message-----\n{HEADERS} Rates\n\n{OLD}",
    f"{ASK}\n\n______________\n{HEADERS} Rates\n\n{OLD}",
    f"FYI\n\n---------- Forwarded message ---------\n{HEADERS} Fwd:\n\n{ASK}\n\nRegards\nAnna",
    f"{ASK}\n\n-------- Origineel bericht --------\n{HEADERS} On the\nrates\nCc: Bo\n\n{OLD}",
    "<div>Begin forwarded message:</div><table><tr><th>From:</th><td>anna@example.com</td></tr>"
    f"<tr><th>Date:</th><td>3 March</td></tr></table><p>{ASK}</p>",
    f"Any update?\n\n{WROTE}\n> {ASK}",
    f"> Hello,\n> {ASK}",
    f"{ASK}\n\n{LEGAL}",
    f"{ASK} {LEGAL}",
    f"{ASK}\n\nNOTICE: Messages to this address fall under state law and may be disclosed.",
    f"{ASK}\n\nOnwards and upwards,\nAnna",
    f"{ASK}\n\nAnna",
    f"{ASK} Thanks, Anna",
    f"CAUTION: This email originated from outside. Do not click links.\n{ASK}",
    f"<p>{ASK}</p>",
    f"&lt;p&gt;{ASK}&lt;/p&gt;",
    f"Hello,<br><br>{ASK}<br><br>Thank you,<br>Anna",
    f"<html><head><style>p {{}}</style></head><body>{ASK}<blockquote>{OLD}</blockquote></body>",
    f'<div>{ASK}<span style="display:none">{OLD}</span><div class="signature">Acme</div></div>',
    f"<!-- Search existing issues -->\n### Problem\n\n{ASK}\n\n### Logs\n\n_No response_\n"
    "- [x] I agree to the Code of Conduct\n- [ ] Windows",
]

CONTENT = [
    "Thanks",
    "Kind regards,\nAnna",
    "a < b > c",
    "Regards the invoice: it is wrong",
    "Why does <div>this</div> not show? I replaced <br> with <p>.",
    "How do I centre this?\n<div class='box'>List<int></div>",
    "What does &nbsp; mean?",
    "Replace & with &amp;",
    "Totals. " + "In 2024 we paid $1,250.50 (£990.25) on 12/03. " * 8,
    "The money was sent from my account",
    "It failed.\nSent from my iPhone but it never arrived",
    "It is late.\nThanks\nthe card is broken and will not work",
    "It is late.\nThank you.\nVersion: 1.79\nOS: Linux",
    "Thanks!\nthe parcel came without its charger",
    "Please book this.\nFrom: London\nTo: Paris\nDate: 3 May",
    "On 3 May 2025 you wrote:\nthat the fee is waived",
    "It did not reach the intended recipient.\nIs it lost?",
    "I received this in error.\nShould I notify the sender and delete it?",
    "Change the address to:\nAnna Berg\n+44 20 7946 0000",
    "Login\nPassword Reset",
    "Ship to these,\nLeeds,\nYork",
    "Phishing\n\nThis email came from an external sender with a suspicious link.",
    "URGENT: emails from external senders lose their attachments\n\nIt began today",
    "Printer\nIt will not print this on thick paper",
    "It prints\n>>> print(total)\n3",
]


@pytest.mark.parametrize("text", WRAPPED)
def test_wrapping_is_left_out(text):
    assert read(text) == ASK


@pytest.mark.parametrize("text", CONTENT)
def test_content_is_never_taken_for_wrapping(text):
    assert read(text) == tidy(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It says:\n> No such card\n", "It says: No such card"),
        ("Login\n\n> TypeError in app\n", "Login TypeError in app"),
        (
            "The manual says\n> Press twice\nbut it is stuck",
            "The manual says Press twice but it is stuck",
        ),
        (f"{ASK}\nThanks,\nAnna\nP.S. It is urgent", f"{ASK} P.S. It is urgent"),
        (
            f"Refund her.\nBegin forwarded message:\n\n{HEADERS} Card\n\n{ASK}",
            f"Refund her. Card {ASK}",
        ),
        ("<!-- a -->\nWhy `<b>`?\n```html\n<p>x</p>\n> y\n```", "Why `<b>`? <p>x</p> > y"),
        ("<p>Write to <anna@example.com> &amp; me</p>", "Write to <anna@example.com> & me"),
    ],
)
def test_what_belongs_to_the_message_stays(text, expected):
    assert read(text) == expected


def test_a_log_gives_its_error_and_little_else():
    draw = random.Random(0)
    log = [f"2025-03-03 10:14:{n % 60} INFO job={draw.randbytes(4).hex()} ok" for n in range(300)]
    log.insert(200, "2025-03-03 10:15:00 ERROR disk full")
    message = read("\n".join(["Backup stops", *log, "What can I do?"]))
    assert message.startswith("Backup stops")
    assert message.endswith("ERROR disk full What can I do?")
    assert len(message) < 300


@pytest.mark.parametrize("joiner", [" ", "\n"])
def test_a_long_text_keeps_its_start_and_its_end(joiner):
    draw = random.Random(0)
    story = [" ".join(draw.choices(OLD[:-1].split(), k=9)) + "." for _ in range(3000)]
    message = read(joiner.join(["It began in May.", *story, ASK]))
    assert message.startswith("It began in May.")
    assert message.endswith(ASK)
    assert 350 < len(message.split()) <= 440


BITS = [
    *" \n>:",
    "\r",
    "\n\n",
    "<p>",
    "</p>",
    "<!--",
    "-->",
    "<style>",
    "<![x",
    "```",
    "--",
    "&#1",
    "é",
]
LINES = [line for text in WRAPPED for line in text.splitlines(keepends=True)]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(BITS) | st.sampled_from(LINES) | st.text(max_size=5)).map("".join))
def test_any_text_is_read_as_a_tidy_one_that_is_blank_only_if_it_was(text):
    message = read(text)
    assert message == tidy(message)
    assert bool(message) == bool(tidy(text))


@pytest.mark.parametrize("unit", ["<a ", "<!--", "> ", "x", "`", "&#1", "Thanks,\n", "語"])
def test_a_megabyte_of_anything_is_bounded(unit):
    assert 0 < len(read("<p>a</p>" + unit * ((1 << 20) // len(unit)))) < 5000


def forms(count):
    kinds = ["Kind: a fault", "Kind: a wish", "Kind: a question"]
    return [f"Tell us what happened\nproblem {n}\n{kinds[n % 3]}" for n in range(count)]


def test_a_template_is_a_line_that_most_items_have_and_not_just_one_class():
    texts = forms(600)
    templates = find_templates(texts)
    assert templates == find_templates(texts[::-1])
    assert read(texts[0], templates) == "problem 0 Kind: a fault"
    assert read("Tell us what happened\n", templates) == "Tell us what happened"


@pytest.mark.parametrize("texts", [forms(10), forms(1) * 50, [tidy(text) for text in forms(50)]])
def test_few_repeated_or_one_line_items_have_no_templates(texts):
    assert find_templates(texts) == frozenset()


def test_a_model_predicts_a_wrapped_message_as_the_bare_one():
    model = Model()
    model.learn(["my card is late", "what is today's rate"], ["card", "rates"])
    bare, *wrapped = model.predict([ASK, *WRAPPED])
    assert all(prediction.confidence == pytest.approx(bare.confidence) for prediction in wrapped)
    assert model.explain(WRAPPED[0]).read == ASK
