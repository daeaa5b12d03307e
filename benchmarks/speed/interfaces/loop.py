"""The whole loop on a workload, once through each interface."""

from collections.abc import Sequence

from benchmarks.speed.interfaces import cli, http, page, python
from benchmarks.speed.interfaces.workloads import WORKLOADS
from benchmarks.speed.material import Material
from benchmarks.speed.report import head, line, rounded

WAYS = {"Python": python.steps, "CLI": cli.steps, "HTTP": http.steps, "page": page.steps}
STEPS = "open learn predict collect discover accept undo explain evaluate estimate".split()  # noqa: SIM905


def run(material: Material, workloads: Sequence[str], ways: Sequence[str]) -> None:
    head("Seconds", "Through", *STEPS)
    for name in workloads:
        work = WORKLOADS[name](material)
        for way in ways:
            seconds = dict(WAYS[way](work, material.path(".nk")))
            cells = [rounded(seconds[step], 2) if step in seconds else "" for step in STEPS]
            line(work.title, way, *cells)
