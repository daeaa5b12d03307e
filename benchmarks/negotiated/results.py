"""The published results, each as a Markdown table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks import pictures
from benchmarks.negotiated.runs import OFF, TEN, TEN_CLASSES, Runs
from benchmarks.protocols.data import Dataset

PUBLISHED = {
    "mnist": ("82.3 (81.0-84.2)", "19.5"),
    "fashion-mnist": ("54.8 (52.8-56.4)", "19.9"),
    "cifar10": ("46.5 (44.3-48.8)", "19.3"),
    TEN: ("34.9 (32.0-38.0)", "13.3"),
    "cifar100": ("", ""),
}
"""Final accuracy with negotiation, and without."""
GREY = ["mnist", "fashion-mnist"]
RATES = [0.01, 0.3, 0.55, 0.75, 0.85, 0.98]


def table(runs: Runs, sets: list[str]) -> Iterator[str]:
    """Final accuracy, average incremental accuracy and forgetting, with negotiation."""
    yield from _rows(runs, sets, 0, {})


def without(runs: Runs, sets: list[str]) -> Iterator[str]:
    """The same with negotiation off: the target is the code."""
    yield from _rows(runs, sets, 1, OFF)


def _rows(runs: Runs, sets: list[str], column: int, settings: dict) -> Iterator[str]:
    yield from heading("Set", "Published", "Final accuracy", "Average incremental", "Forgetting")
    for name in sets or PUBLISHED:
        seeds = runs.of_each_seed(name, **settings)
        yield row(
            name,
            PUBLISHED[name][column],
            spread([run.final for run in seeds]),
            spread([run.incremental for run in seeds]),
            spread([run.forgetting for run in seeds]),
        )


def ablations(runs: Runs, sets: list[str]) -> Iterator[str]:
    """Final accuracy with one part taken away."""
    parts = {
        "As published": {},
        "A constant rate": {"schedule": "constant"},
        "One-hot codes": {"codes": "one-hot"},
        "No negotiation": OFF,
    }
    yield from heading("Set", *parts)
    for name in sets or GREY:
        each = (runs.of_each_seed(name, **settings) for settings in parts.values())
        yield row(name, *(spread([run.final for run in seeds]) for seeds in each))


def sweep(runs: Runs, sets: list[str]) -> Iterator[str]:
    """Final accuracy against the first rate. It also draws each set's plot in the runs' folder."""
    yield from heading("First rate", *map(str, RATES))
    for name in sets or ["mnist"]:
        finals = [[run.final for run in runs.of_each_seed(name, rate=rate)] for rate in RATES]
        _plot(name, list(map(fmean, finals)), runs.folder / f"negotiated-rate-{name}.png")
        yield row(name, *map(spread, finals))


def _plot(name: str, finals: list[float], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.4), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.plot(RATES, finals, marker="o", label="newkind")
    if name == "mnist":
        axes.fill_between([0.55, 0.85], 82, 83, color="C1", alpha=0.6, linewidth=0)
        axes.plot([0.01, 0.98], [64, 52], "s", color="C1", label="published")
    axes.set(title=name, xlabel="First negotiation rate", ylabel="Final accuracy, %", xlim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower center")
    figure.savefig(file)


def default(runs: Runs, sets: list[str]) -> Iterator[str]:
    """The default method on the same tasks, likewise with no example and no pretrained weights."""
    for name in sets or PUBLISHED:
        data = pictures.load(runs.data / "image", name.removesuffix("-ten"))
        if name == TEN:
            ten = [data.train.classes[number] for number in TEN_CLASSES]
            data = Dataset(name, data.train.of(ten), data.test.of(ten))
        yield pictures.five_tasks(data, encoder="filters")


def spread(figures: Sequence[float]) -> str:
    """The mean and, of several, the range."""
    ends = f" ({min(figures):.1f}-{max(figures):.1f})" if len(figures) > 1 else ""
    return f"{fmean(figures):.1f}{ends}"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def heading(*names: str) -> list[str]:
    return [row(*names), "|" + "---|" * len(names)]
