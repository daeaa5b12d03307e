"""The command line. Commands import the library late, so that `--help` answers at once."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from newkind.cli import (
    ask,
    calibrate,
    checks,
    classes,
    demo,
    evaluate,
    history,
    learn,
    pool,
    predict,
    proposals,
    serve,
    status,
    upkeep,
)
from newkind.cli.messages import messages, say
from newkind.errors import Message, NewkindError

app = typer.Typer(
    help='Classify texts or pictures, say "unknown", find the new classes, and learn them.',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_SECTIONS: dict[str, list[Callable[..., None]]] = {
    "The loop": [
        *(demo.demo, learn.learn, learn.describe, predict.predict, predict.sort),
        *(proposals.discover, proposals.proposals, proposals.accept, proposals.dismiss),
        *(ask.ask, serve.serve),
    ],
    "Measuring": [evaluate.evaluate, evaluate.diff, calibrate.calibrate, calibrate.threshold],
    "Understanding": [
        status.status,
        status.traffic,
        classes.classes,
        predict.explain,
        history.history,
    ],
    "Changing your mind": [
        *(classes.rename, classes.merge, classes.relabel, classes.forget),
        *(pool.correct, history.undo),
    ],
    "Upkeep": [pool.pool, upkeep.export, upkeep.backup, upkeep.rebuild, upkeep.prepare],
}
for _section, _commands in _SECTIONS.items():
    for _command in _commands:
        app.command(rich_help_panel=_section)(_command)
app.add_typer(checks.app, name="checks", rich_help_panel="Measuring")


def main() -> None:
    # Its warnings are about tokens and rate limits; a failed download has a message of our own.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        with _ending_cleanly(), messages():
            app(prog_name="newkind")
    except NewkindError as error:
        say(Message("Error: ", error.message))
        sys.exit(1)


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind the command as Ctrl+C does, and then end the process."""
    received: list[int] = []

    def hang_up(number: int, frame: object) -> None:
        received.append(number)
        signal.raise_signal(signal.SIGTERM)  # while it serves, Uvicorn handles this one

    def terminate(number: int, frame: object) -> None:
        received.append(number)
        if received.count(number) == 1:  # another must not cut the cleanup short
            raise KeyboardInterrupt

    handlers = {"SIGTERM": terminate, "SIGHUP": hang_up}
    # Windows has no SIGHUP, and under nohup it must stay ignored.
    taken = [
        one
        for one in signal.Signals
        if one.name in handlers and signal.getsignal(one) == signal.SIG_DFL
    ]
    for one in taken:
        signal.signal(one, handlers[one.name])
    try:
        yield
    finally:
        for one in taken:
            signal.signal(one, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
