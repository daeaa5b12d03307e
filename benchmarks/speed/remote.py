"""Ask the peers' environment for rounds. Each peer has a process of its own."""

import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.rounds import Job, Round

PACKAGE = "benchmarks.speed.peers"


class Peers:
    def __init__(self, python: Path, logs: Path, closing: ExitStack) -> None:
        self.python, self._logs, self._closing = python, logs, closing
        self._processes: dict[str, subprocess.Popen[str]] = {}

    def job(self, name: str, *arguments: object) -> Job:
        """`name` is a module of the peers' package and a function in it."""
        module, function = name.split(".")
        log = self._logs / f"{module}.log"
        if module not in self._processes:
            self._processes[module] = self._closing.enter_context(
                subprocess.Popen(
                    [self.python, "-m", PACKAGE, module],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._closing.enter_context(log.open("w")),
                    text=True,
                )
            )
        process = self._processes[module]
        while True:
            print(json.dumps([function, arguments], default=str), file=process.stdin, flush=True)
            if not (reply := process.stdout.readline()):
                raise SystemExit(f"{name} failed:\n{log.read_text('utf-8')[-3000:]}")
            yield Round(*json.loads(reply))
