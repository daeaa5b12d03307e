"""Messages and progress, on standard error and in the command line's terms."""

import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from newkind import progress
from newkind.cli.output import plain
from newkind.errors import ForPython, Message, NewkindError, Option, Step, Term, worded

# Where the command line's name is not the Python one.
_FLAGS = {"ids": "id", "times": "time", "reject_share": "reject", "settings": "set"}
_COMMANDS = {
    "collect": "predict MODEL --collect",
    "set_reject_share": "threshold MODEL",
    "examples": "classes MODEL CLASS",
    "pool.select": "pool MODEL",
    "pool.questions": "ask MODEL",
    "pool.label": "ask MODEL",
}


def for_terminal(term: Term) -> str:
    match term:
        case ForPython():
            return ""
        case Step("prepare", option):
            return f"`newkind prepare{f' {shlex.quote(str(option.value))}' if option else ''}`"
        case Step(name, option):
            command = _COMMANDS.get(name, f"{name.replace('.', ' ')} MODEL")
            return f"`newkind {command}{f' {for_terminal(option)}' if option else ''}`"
        case Option(name, value):
            return _flag(_FLAGS.get(name, name).replace("_", "-"), value)
    return str(term)


def _flag(name: str, value: object) -> str:
    if isinstance(value, dict):
        return " ".join(_flag(name, f"{key}={one}") for key, one in value.items())
    if isinstance(value, list):
        return " ".join(_flag(name, one) for one in value)
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    return f"--{name} {shlex.quote(str(value))}"


def say(message: object) -> None:
    sys.stderr.write(plain(worded(message, for_terminal)) + "\n")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = worded(record.msg, for_terminal)
        if record.args:
            text %= tuple(map(_in_words, record.args))
        say(("Warning: " if record.levelno >= logging.WARNING else "") + text)


def _in_words(value: object) -> object:
    if isinstance(value, Term):
        return for_terminal(value)
    return worded(value, for_terminal) if isinstance(value, Message | NewkindError) else value


@contextmanager
def messages() -> Iterator[None]:
    """Show the library's messages and, on a terminal, its progress."""
    log = logging.getLogger("newkind")
    log.setLevel(logging.INFO)
    log.addHandler(handler := _Handler())
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a console's code page may lack a text's characters
            stream.reconfigure(errors="backslashreplace")
    token = progress.reporter.set(_bar) if sys.stderr.isatty() else None
    try:
        yield
    finally:
        log.removeHandler(handler)
        if token:
            progress.reporter.reset(token)


@contextmanager
def _bar(title: str, total: int | None) -> Iterator[progress.Advance]:
    from tqdm import tqdm

    # Work of unknown length may never report, so its title shows at once.
    style = {"bar_format": "{desc}…"} if total is None else {"delay": 0.5, "unit": ""}
    with tqdm(desc=title, total=total, leave=False, **style) as bar:
        # The steps of work that is counted need no bars of their own.
        token = progress.reporter.set(_bar if total is None else progress.silent)
        try:
            yield bar.update
        finally:
            progress.reporter.reset(token)
