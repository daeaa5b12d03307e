"""The README's examples run as they are written."""

import csv
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from newkind import Model

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def run(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_commands(folder, **files):
    for name, rows in files.items():
        with (folder / f"{name.replace('_', '-')}.csv").open(
            "w", encoding="utf-8", newline=""
        ) as file:
            csv.writer(file).writerows([["text", "label"], *rows])
    for command in block("console").splitlines():
        run(folder, "-m", *shlex.split(command.removeprefix("$ ")))
    return Model(folder / "tickets.nk")


def test_the_python_example_prints_what_it_shows(tmp_path):
    shown = re.findall(r"^# (.*)", block("python"), re.MULTILINE)
    assert run(tmp_path, "-c", block("python")).splitlines() == shown


def test_the_commands_on_the_sample(tmp_path, sample):
    def rows(items):
        return [(item, sample.truth[item]) for item in items]

    model = run_commands(
        tmp_path,
        labelled=rows(sample.items),
        new_messages=rows(sample.traffic),
        test=rows(sample.test),
    )
    assert len(model.classes) == 9


def test_the_commands_find_the_quarter_of_banking77_that_was_held_back(tmp_path, public):
    train, test = (list(zip(*public("banking77", part), strict=True)) for part in ("train", "test"))
    held_back = set(sorted({label for _, label in train})[3::4])
    labelled = [row for row in train[::2] if row[1] not in held_back]
    traffic = sorted(set(train) - set(labelled))
    model = run_commands(tmp_path, labelled=labelled, new_messages=traffic, test=test)
    model.accept([proposal.id for proposal in model.proposals])

    truth = dict(train)
    meanings = {
        name: Counter(truth[example.item] for example in model.examples(name)).most_common(1)[0][0]
        for name in model.classes
    }
    assert len(held_back & set(meanings.values())) >= 0.85 * len(held_back)
    texts, labels = zip(*(row for row in test if row[1] in held_back), strict=True)
    right = [
        meanings[p.best] == label for p, label in zip(model.predict(texts), labels, strict=True)
    ]
    assert sum(right) / len(right) > 0.7


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
