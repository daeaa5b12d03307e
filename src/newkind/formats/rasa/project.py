"""Bring a bot's files in line with a model's examples, each intent in the file where it is."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from newkind.formats import folder
from newkind.formats.rasa.entries import Entry, Example, check_names
from newkind.formats.rasa.file import File
from newkind.formats.replacing import replacing, writing_to
from newkind.formats.rows import listed
from newkind.formats.source import Source
from newkind.items.cleaning import tidy
from newkind.plurals import counted

SIGNS_OF_A_BOT = (
    *("config.yml", "domain.yml", "domain/*.yml"),
    *("data/rules.yml", "data/stories.yml", "tests/test_*.yml"),
)


@dataclass
class Project:
    files: list[File]
    home: File
    """Takes the new intents."""
    named: bool
    """Whether the user named `home`. Only such a file loses the examples that the model lacks."""

    @classmethod
    def at(cls, target: Path) -> "Project | None":
        """None where the target neither has NLU data nor is among a bot's."""
        with writing_to(target):
            named = not target.is_dir()
            if not named:
                target /= "data/nlu.yml" if (target / "data").is_dir() else "nlu.yml"
            elif target.suffix.lower() not in folder.YAML:
                return None
            data = next(filter(_is_bots_data, target.resolve().parents), None)
            paths = _yaml_files(data) if data else {}
            paths.pop(target.resolve(), None)
            home = File.at(target, named=True)
            files = list(filter(None, (File.at(path, named=False) for path in paths.values())))
        if not home and not files:
            return None
        home = home or File.empty(target)
        return cls([home, *files], home, named)

    def update(self, pairs: Iterable[tuple[str, str]]) -> list[str]:
        """Takes texts with their labels. Returns notes."""
        wanted: dict[str, dict[str, str]] = defaultdict(dict)
        for text, label in pairs:
            wanted[tidy(text)].setdefault(label, text)
        check_names(dict.fromkeys(label for labels in wanted.values() for label in labels))
        entries = [entry for file in self.files for entry in file.entries]
        places = {entry.label: entry for entry in reversed(entries)}
        for entry in entries:
            _follow_rename(entry, wanted, places)

        found: dict[str, list[Example]] = defaultdict(list)
        placed, removed, kept = set(), 0, 0
        for file in self.files:
            for entry in file.entries:
                leaving = set()
                for example in entry.examples:
                    found[key := tidy(example.text)].append(example)
                    if entry.label in wanted.get(key, ()):
                        placed.add((key, entry.label))
                    elif key in wanted or (self.named and file is self.home):
                        leaving.add(id(example))
                        removed += key not in wanted
                    else:
                        kept += 1
                entry.lines = [line for line in entry.lines if id(line) not in leaving]

        for key, labels in wanted.items():
            for label, text in labels.items():
                if (key, label) in placed:
                    continue
                if label not in places:
                    places[label] = Entry(label)
                    self.home.entries.append(places[label])
                places[label].lines += found.get(key) or [Example.of(text)]
        return self._save(removed, kept)

    def _save(self, removed: int, kept: int) -> list[str]:
        changed = {file.path: file.content() for file in self.files if file.changed}
        with ExitStack() as drafts:  # none takes its place until all are written
            for path, content in changed.items():
                drafts.enter_context(replacing(path)).write(content)
        names = listed(path.name for path in changed)
        notes = [f"Changed the intents in {names}." if changed else "No file needed a change."]
        if removed:
            notes.append(f"Removed {counted(removed, 'example')} that the model lacks.")
        if kept:
            notes.append(
                f"Kept {counted(kept, 'example')} that the model lacks. "
                "An export removes those only from the file that it names."
            )
        return notes


def _follow_rename(
    entry: Entry, wanted: dict[str, dict[str, str]], places: dict[str, Entry]
) -> None:
    """An intent whose examples all have one new label keeps its place and its metadata."""
    labels = {label for one in entry.examples for label in wanted.get(tidy(one.text), ())}
    if len(labels) != 1 or (label := labels.pop()) in places:
        return
    if all(tidy(one.text) in wanted for one in entry.examples):
        if places.get(entry.label) is entry:
            del places[entry.label]
        entry.label, places[label] = label, entry


def _is_bots_data(path: Path) -> bool:
    return path.name == "data" and any(any(path.parent.glob(one)) for one in SIGNS_OF_A_BOT)


def _yaml_files(data: Path) -> dict[Path, Path]:
    """By their real paths, so that a link does not count twice."""
    return {
        file.resolve(): file
        for file in folder.files_under(Source(data, ExitStack()), data)
        if file.suffix.lower() in folder.YAML
    }
