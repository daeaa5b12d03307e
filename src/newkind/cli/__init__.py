"""The command line. Commands import the library late, so that `--help` answers at once."""

import os
import sys
from collections.abc import Callable

import typer

from newkind.cli import demo, edit, evaluate, learn, pool, predict, proposals, serve, sort
from newkind.cli.output import messages, say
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
        sort.sort,
        proposals.discover,
        proposals.proposals,
        proposals.accept,
        proposals.dismiss,
        serve.serve,
    ],
    "Understanding": [
        evaluate.classes,
        evaluate.evaluate,
        evaluate.explain,
        evaluate.history,
    ],
    "Changing your mind": [
        edit.rename,
        edit.merge,
        edit.relabel,
        edit.forget,
        edit.threshold,
        edit.undo,
    ],
    "Upkeep": [pool.pool, learn.export, learn.backup, learn.rebuild, learn.prepare],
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
