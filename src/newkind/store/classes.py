"""The classes of a model."""

import json
from collections.abc import Iterable

from newkind.items.labels import Label
from newkind.store import settings
from newkind.store.database import AMONG, Transaction


def labels(tx: Transaction) -> dict[int, Label]:
    """Each class's label by its number, in the order of the labels."""
    return dict(tx.run("SELECT number, label FROM classes WHERE removed IS NULL ORDER BY label"))


def numbers(tx: Transaction) -> dict[Label | None, int]:
    query = "SELECT json_group_array(json_array(label, number)) FROM classes WHERE removed IS NULL"
    return dict(json.loads(tx.value(query)))  # one row, as each costs a serving thread its turn


def successors(tx: Transaction) -> dict[int, int]:
    """The present class for each number that leads to one, also through merges."""
    found = {number: number for number in labels(tx)}
    for source, target in tx.run("SELECT source, target FROM merges ORDER BY added DESC"):
        if target in found:
            found[source] = found[target]
    return found


def add(tx: Transaction, change: int, label: Label) -> int:
    number: int = (settings.get(tx, "classes_made") or 0) + 1
    settings.put(tx, "classes_made", number)
    tx.run("INSERT INTO classes (number, label, added) VALUES (?, ?, ?)", number, label, change)
    return number


def descriptions(tx: Transaction) -> dict[int, str]:
    """Of the classes that were described, and so need no example. Each may be empty."""
    query = "SELECT number, description FROM classes WHERE removed IS NULL"
    return dict(tx.run(f"{query} AND description IS NOT NULL"))


def present_labels(tx: Transaction) -> dict[int, Label]:
    """The label that each number leads to now, also through merges."""
    found = labels(tx)
    return {number: found[successor] for number, successor in successors(tx).items()}


def revise(
    tx: Transaction, change: int, number: int, label: Label, description: str | None
) -> None:
    remove(tx, change, [number])
    tx.run("INSERT INTO classes VALUES (?, ?, ?, NULL, ?)", number, label, change, description)


def merge(tx: Transaction, change: int, sources: Iterable[int], target: int) -> None:
    tx.run_each("INSERT INTO merges VALUES (?, ?, ?, NULL)", ((n, target, change) for n in sources))


def remove(tx: Transaction, change: int, gone: Iterable[int]) -> None:
    query = f"UPDATE classes SET removed = ? WHERE removed IS NULL AND number {AMONG}"
    tx.run(query, change, gone)
