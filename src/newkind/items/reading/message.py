"""The message among a text's lines."""

from newkind.items.cleaning import digest, tidy
from newkind.items.reading import forms, markup, notices, signatures, threads
from newkind.items.reading.length import shortened


def unwrapped(text: str, templates: frozenset[int]) -> str:
    lines = markup.lines_of(text)
    message = _message(lines)
    own = [line for line in message if digest(line) not in templates] if templates else message
    # What is all wrapping is still read, with as little of it as leaves something.
    return next(filter(None, map(shortened, (own, message, lines))), "") or shortened([tidy(text)])


def message_lines(text: str) -> frozenset[str]:
    return frozenset(_message(markup.lines_of(text)))


def _message(lines: list[str]) -> list[str]:
    """The newest mail that says something, with what it forwards."""
    message: list[str] = []
    for mail in threads.mails(lines):
        enough = threads.says_something(message)
        if enough and mail.quoted:
            break
        if any(lines := signatures.unsigned(notices.without_notices(mail.lines))):
            message = message + lines if enough else lines
    return forms.answers(message)
