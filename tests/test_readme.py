"""The examples of the README and the tutorial run as they are written."""

import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from newkind import Model
from newkind.cli import app

ROOT = Path(__file__).parents[1]
README, TUTORIAL = ROOT / "README.md", ROOT / "docs" / "tutorial.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """Each command's arguments, with the lines that the page shows it printing."""
    for block in blocks(page, "console"):
        for step in block.split("$ newkind ")[1:]:
            command, *shown = step.splitlines()
            yield shlex.split(command), [line for line in shown if line != "…"]


def outline(line):
    """Without the figures and widths that differ a little from one processor to another."""
    return " ".join(re.sub(r"[-+]?\d[\d.]*|─+", "#", line).split())


@pytest.mark.parametrize("page", [README, TUTORIAL], ids=lambda page: page.name)
def test_the_examples_print_what_they_show(page, run, capsys, drawings, tmp_path):
    shutil.copytree(drawings.folder / "learn", tmp_path / "photos")
    shutil.copytree(drawings.folder / "traffic", tmp_path / "inbox")
    for arguments, shown in commands(page):
        done = run(*arguments)
        printed = list(map(outline, (done.err + done.out).splitlines()))
        assert [line for line in shown if outline(line) not in printed] == [], done.out
    for code in blocks(page, "python"):
        exec(code, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.MULTILINE)


def test_the_commands_find_the_quarter_of_banking77_that_was_held_back(run, table, public):
    train, test = (list(zip(*public("banking77", part), strict=True)) for part in ("train", "test"))
    held_back = set(sorted({label for _, label in train})[3::4])
    labelled = [row for row in train[::2] if row[1] not in held_back]
    table("labelled.csv", ["text", "label"], *labelled)
    table("new.csv", ["text", "label"], *sorted(set(train) - set(labelled)))
    for arguments, _ in commands(README):
        if arguments[0] != "demo":
            run(*arguments)
    model = Model("tickets.nk")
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
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    ):
        file = page.parent / (target or page.name)
        assert file.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_manual_has_every_command():
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    names = [command.callback.__name__ for command in app.registered_commands]
    assert [name for name in names if f"`{name} " not in manual] == []
