"""A program that fetches a model from the Hugging Face Hub: NAME REVISION PATTERN...

The Hub's client can wait for ever, in threads that cannot be interrupted, but a process can end.
It prints a line with the bytes so far as they come, and last the folder or the cause of failure.
"""

import os
import sys
import threading
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, NoReturn

UNREACHABLE = 3  # exit status
TIMEOUTS = 3  # of the client's own, so that it may try again before the download is given up

_REMEDIES = {
    401: "check its name, and HF_TOKEN if it is private",
    403: "check HF_TOKEN, and whether a proxy or firewall blocks the Hub",
    404: "check its name",
    407: "put the proxy's user name and password in HTTPS_PROXY",
    429: "try again in a few minutes, or set HF_TOKEN",
}


def main(name: str, revision: str, *patterns: str) -> NoReturn:
    from huggingface_hub import constants, get_session, model_info, snapshot_download
    from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    constants.DOWNLOAD_CHUNK_SIZE = 1 << 16  # so that a slow line shows signs of life
    patience = TIMEOUTS * constants.HF_HUB_DOWNLOAD_TIMEOUT
    alive, refusal = threading.Event(), ""
    answered: set[tuple[str, str]] = set()

    def heard(response: Any) -> None:
        nonlocal refusal
        request = response.request.method, response.url.path
        if not (refusal := _refusal(response)) and request not in answered:
            answered.add(request)
            alive.set()

    class Progress(tqdm):
        done = most = 0

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.done += int(n or 0)  # it goes back when a file starts again
            if self.done > self.most:
                self.most = self.done
                _say(self.done)
                alive.set()

    def watch() -> None:
        while alive.wait(patience):
            alive.clear()
        _end(UNREACHABLE, refusal or f"the Hub has stalled for {patience} seconds")

    threading.Thread(target=watch, daemon=True).start()
    fetch = partial(snapshot_download, name, revision=revision, allow_patterns=list(patterns))
    try:
        get_session().event_hooks["response"].append(heard)
        # Unlike the rest it is tried only once, so that having no network shows at once.
        model_info(name, revision=revision, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)
        # One file at a time: the last response is then the one that failed.
        _end(0, fetch(max_workers=1, tqdm_class=Progress))
    except HFValidationError:
        _end(1, "it is neither a folder nor a Hub name")
    except Exception as error:  # noqa: BLE001 (the client and its proxies raise all sorts)
        with suppress(Exception):
            if any(Path(str(folder := fetch(local_files_only=True))).glob("*.safetensors")):
                _end(0, folder)
        on_disk = isinstance(error, OSError) and error.errno
        cause = (error.__cause__ if isinstance(error, LocalEntryNotFoundError) else None) or error
        _end(1 if on_disk else UNREACHABLE, refusal or _described(cause))


def _refusal(response: Any) -> str:
    status, host = response.status_code, response.url.host
    if status >= HTTPStatus.BAD_REQUEST:
        remedy = _REMEDIES.get(status, "try again later")
        return f"{host} answered {status} {response.reason_phrase}; {remedy}"
    if status == HTTPStatus.OK and "text/html" in response.headers.get("content-type", ""):
        return f"{host} answered with a web page; sign in to the network in a browser first"
    return ""


def _described(error: BaseException) -> str:
    text = str(error).strip().partition("\n")[0] or type(error).__name__
    if type(error).__name__ == "ProxyError":  # its library differs between the client's versions
        return f"the proxy answered {text}; check HTTPS_PROXY, with its user name and password"
    return text


def _say(line: object) -> None:
    os.write(1, os.fsencode(f"{line}\n"))


def _end(status: int, line: object) -> NoReturn:
    try:
        _say(line)
    finally:
        os._exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
