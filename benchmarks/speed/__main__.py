"""Print timings as Markdown. Run it from the repository's root, on an idle machine."""

import argparse
import logging
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import interfaces, ratios, report
from benchmarks.speed.interfaces import files, large, loop
from benchmarks.speed.interfaces.workloads import WORKLOADS
from benchmarks.speed.material import Material
from benchmarks.speed.remote import Peers


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, parts: list[str]) -> argparse.ArgumentParser:
        one = commands.add_parser(name, help=purpose, description=purpose)
        one.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.csv")
        one.add_argument("--only", nargs="+", choices=parts, default=parts)
        return one

    against = command("ratios", ratios.__doc__, list(ratios.ROWS))
    against.add_argument("--peers", type=Path, required=True, help="the peers' Python")
    against.add_argument("--without", nargs="+", default=[], metavar="PEER", help="as printed")
    through = command("interfaces", interfaces.__doc__, [*WORKLOADS, "files", "large"])
    through.add_argument("--ways", nargs="+", choices=loop.WAYS, default=list(loop.WAYS))
    through.add_argument("--rows", nargs="+", type=int, default=files.SIZES, help="of the files")
    return parser.parse_args()


def main() -> None:
    options = parse()
    logging.getLogger("newkind").setLevel(logging.ERROR)
    print(report.machine())
    with ExitStack() as closing:
        folder = Path(closing.enter_context(TemporaryDirectory()))
        material = Material(options.data, folder)
        if options.command == "ratios":
            peers = Peers(options.peers, folder, closing)
            ratios.Ratios(material, peers, options.without).run(options.only)
            return
        if workloads := [part for part in options.only if part in WORKLOADS]:
            loop.run(material, workloads, options.ways)
        if "files" in options.only:
            files.run(material, options.rows)
        if "large" in options.only:
            large.run(material)


if __name__ == "__main__":
    main()
