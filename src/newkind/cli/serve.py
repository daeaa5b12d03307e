"""The serve command."""

import os
import threading
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from newkind.cli import options as o
from newkind.cli.messages import say
from newkind.errors import InputError

if TYPE_CHECKING:
    from newkind import Model
    from newkind.server import Tokens

PORT = 8000

Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]


def serve(
    path: o.ModelPath,
    port: Port = PORT,
    host: Annotated[
        str, Option(help="Any but a loopback address needs NEWKIND_TOKEN in the environment.")
    ] = "127.0.0.1",
    collect: Annotated[bool, Option(help="Add the items that it predicts to the pool.")] = True,
    keep_days: Annotated[
        float | None,
        Option(min=0, max=100_000, help="Delete for good the pooled items older than this."),
    ] = None,
    create: Annotated[bool, Option("--create", help="Start a model if there is none.")] = False,
    multi_label: o.MultiLabel = None,
    browse: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    rasa_entities: Annotated[
        str | None,
        Option(metavar="URL", help="The Rasa NLU server that finds a bot's entities."),
    ] = None,
    device: o.Device = None,
) -> None:
    """Start the HTTP API and the review page.

    NEWKIND_TOKEN sets a token for everything, and NEWKIND_PREDICT_TOKEN one for predicting only.
    NEWKIND_RASA_TOKEN is sent to the Rasa NLU server.
    """
    import webbrowser

    import numpy as np

    from newkind import Model
    from newkind.server import EntityServer, Tokens, create_app, hosting

    tokens = Tokens(*(os.getenv(f"NEWKIND_{name}") or None for name in ("TOKEN", "PREDICT_TOKEN")))
    rasa_token = os.getenv("NEWKIND_RASA_TOKEN")
    rasa = None if rasa_entities is None else EntityServer(rasa_entities, rasa_token)
    if not create and not path.exists():
        raise InputError(f"there is no model at {path}; add --create to start one in the page")
    with (
        hosting.listen(host, port, tokens) as listener,
        Model(path, device=device, create=create, multi_label=multi_label) as model,
    ):
        if collect and not _is_writable(path):
            raise InputError(f"{path} or its folder is read-only; serve it with --no-collect")
        # Loads the encoder, so that the first request need not.
        model.predict([np.zeros((1, 1), np.uint8) if model.kind == "picture" else "hello"])
        keep = None if keep_days is None else timedelta(days=keep_days)
        app = create_app(
            model, name=path.name, tokens=tokens, collect=collect, keep=keep, entity_server=rasa
        )
        address = hosting.address(listener)
        say(f"Serving {path} at {address} (Ctrl+C stops it)")
        say(_who(tokens))
        say(_what_is_kept(model, collect, keep_days))
        if rasa:
            say(f"A bot's messages also go to {rasa.address}, for their entities.")
        if browse:  # a console browser would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            hosting.run(app, listener)


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _who(tokens: "Tokens") -> str:
    if not tokens:
        return "Only this machine can reach it."
    return "Requests need a token." if tokens.full else "It only predicts: NEWKIND_TOKEN is unset."


def _what_is_kept(model: "Model", collect: bool, days: float | None) -> str:
    most_unknown, most_known = model.pool.limits
    items = f"{model.kind or 'item'}s"
    others = f" and {most_known:,} others" if most_known else ""
    expiry = "" if days is None else f" Pooled {items} are deleted after {days:g} days."
    if not collect:
        return f"It keeps none of the {items} that it predicts.{expiry}"
    return (
        f"It keeps the {items} that it predicts in the model file: the latest {most_unknown:,} "
        f"unknown{others}, until they are reviewed or pushed out."
        + (expiry or " --keep-days sets a time limit.")
        + " --no-collect keeps none."
    )
