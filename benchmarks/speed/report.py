"""Figures as lines of Markdown."""

import os
import platform
from pathlib import Path

import psutil


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def head(*columns: str) -> None:
    print()
    line(*columns)
    line(*["---"] * len(columns))


def duration(seconds: float, figures: int = 3) -> str:
    if seconds < 1:
        return f"{rounded(1000 * seconds, figures)} ms"
    return f"{rounded(seconds, figures)} s"


def rounded(number: float, figures: int = 3) -> str:
    return f"{float(f'{number:.{figures}g}'):,.12g}"


def machine() -> str:
    name, info = platform.processor(), Path("/proc/cpuinfo")
    if info.exists():
        pairs = (line.partition(":") for line in info.read_text().splitlines())
        cpu = {key.strip(): value.strip() for key, _, value in pairs}
        vnni = " with VNNI" if "vnni" in cpu.get("flags", "") else ""
        name = f"{cpu.get('model name', name)} (family {cpu.get('cpu family', 'unknown')}){vnni}"
    return f"{os.cpu_count()} cores of {name}, load average {psutil.getloadavg()[0]:.1f}"
