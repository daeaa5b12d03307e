"""The command line. Commands import the library late, so that `--help` answers at once."""

import os
import sys
from collections.abc import Callable

import typer

from newkind.cli import (
    classes,
    demo,
    evaluate,
    history,
    learn,
    pool,
    predict,
    proposals,
    serve,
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
        demo.demo,
        learn.learn,
        predict.predict,
        predict.sort,
        proposals.discover,
        proposals.proposals,
        proposals.accept,
        proposals.dismiss,
        serve.serve,
    ],
    "Understanding": [classes.classes, evaluate.evaluate, predict.explain, history.history],
    "Changing your mind": [
        classes.rename,
        classes.merge,
        classes.relabel,
        classes.forget,
        classes.threshold,
        history.undo,
    ],
    "Upkeep": [pool.pool, upkeep.export, upkeep.backup, upkeep.rebuild, upkeep.prepare],
}
for _section, _commands in _SECTIONS.items():
    for _command in _commands:
        app.command(rich_help_panel=_section)(_command)


def main() -> None:
    # Its warnings are about tokens and rate limits; a failed download has a message of our own.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        with messages():
            app(prog_name="newkind")
    except NewkindError as error:
        say(Message("Error: ", error.message))
        sys.exit(1)
