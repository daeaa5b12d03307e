"""One result as Markdown: python -m benchmarks.negotiated COMMAND --data FOLDER"""

import argparse
from pathlib import Path

from benchmarks.negotiated.head import head
from benchmarks.negotiated.open_world import lone
from benchmarks.negotiated.results import ablations, default, sweep, table, without
from benchmarks.negotiated.retention import retention
from benchmarks.negotiated.runs import Runs

COMMANDS = {
    one.__name__: one for one in (table, without, default, sweep, ablations, retention, lone, head)
}

parser = argparse.ArgumentParser(
    description=__doc__,
    epilog="\n".join(f"{name:10} {command.__doc__}" for name, command in COMMANDS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("command", choices=COMMANDS)
parser.add_argument("--data", type=Path, required=True, help="has image/NAME/ and text/NAME/")
parser.add_argument("--sets", nargs="+", default=[])
parser.add_argument("--seeds", type=int, default=5)
parser.add_argument("--epochs", type=int, help="a task, in place of the published number")
parser.add_argument("--bfloat16", action="store_true", help="train in mixed precision")
parser.add_argument(
    "--runs",
    type=Path,
    default=Path(".negotiated_cache"),
    help="keeps finished runs for other commands; empty it after changing the method",
)
arguments = parser.parse_args()
cuts = {name: value for name in ("epochs", "bfloat16") if (value := getattr(arguments, name))}
runs = Runs(arguments.data, arguments.runs, arguments.seeds, cuts)
for line in COMMANDS[arguments.command](runs, arguments.sets):
    print(line, flush=True)
