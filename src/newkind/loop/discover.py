"""Turn the pool into proposals."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from sklearn.utils.extmath import randomized_svd

from newkind import progress
from newkind.arrays import Flags, Ints, blocks, unit
from newkind.discovery.floods import NO_FLOOD, find_floods
from newkind.discovery.grouping import GROUPINGS, find_groups
from newkind.discovery.grouping.groups import POOLED, Group, Sample, split_in_two
from newkind.discovery.grouping.space import group_sums
from newkind.discovery.naming.file_names import name_by_files
from newkind.discovery.naming.meaning import Namer, Naming, name_by_meaning
from newkind.discovery.naming.singlerank import name_by_singlerank
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.items.cleaning import tidy
from newkind.items.labels import Label, styled_like
from newkind.loop.snapshot import Snapshot
from newkind.loop.state import State
from newkind.methods import NO_CLASS
from newkind.results import Proposal
from newkind.store import pool, proposals
from newkind.store.entries import Entry, encoded
from newkind.store.proposals import Draft

NAMINGS: dict[str, Namer] = {"meaning": name_by_meaning, "singlerank": name_by_singlerank}

MOST_READ = 10_000  # examples of classes, among which floods are sought
MOST_DISMISSED_READ = 100_000
MOST_DISMISSED = 4000
NAMING_SAMPLE = 2000
PICTURE_WIDTH = 256
ROWS_A_BLOCK = 8192


@dataclass(frozen=True)
class Gathered:
    snapshot: Snapshot
    encoder: Identity
    sample: Sample
    copies: list[list[int]]
    """For each row of the sample, the numbers of the pooled items that it stands for."""
    captions: list[str]
    """For each row of the sample, a pooled item's text or file name."""
    floods: Ints


def discover(
    state: State, granularity: float, grouping: str | None, naming: str | None
) -> list[Proposal]:
    method = state.snapshot().retention.method
    grouping, naming = grouping or method.grouping, naming or method.naming
    _check("grouping", grouping, GROUPINGS)
    _check("naming", naming, NAMINGS)
    if not 0.1 <= granularity <= 10:
        raise InputError(f"granularity must be between 0.1 and 10, not {granularity}")
    drafts: list[Draft] = []
    unknowns: list[tuple[bool, int]] = []
    with progress.task("Discovering"):
        if gathered := _gather(state):
            if gathered.encoder.kind == "picture" and naming != "meaning":
                raise InputError(f"{naming} names only texts; leave naming out for pictures")
            groups = find_groups(gathered.sample, gathered.floods, grouping, granularity)
            drafts = _drafts(state, gathered, groups, NAMINGS[naming], taken=[])
            unknown = gathered.sample.unknown.tolist()
            unknowns = [(unknown[row], n) for row, some in enumerate(gathered.copies) for n in some]
    with state.store.write() as tx:
        pool.set_unknown(tx, unknowns)
        proposals.delete(tx)
        for draft in drafts:
            proposals.add(tx, draft)
        return proposals.select(tx)


def halves(state: State, proposal: Proposal, *, taken: Sequence[Label]) -> list[Draft]:
    """The proposal as two, with names other than `taken`."""
    gathered = _gather(state, [member.number for member in proposal.members])
    groups = split_in_two(gathered.sample) if gathered else []
    if gathered is None or len(groups) < 2:
        raise InputError(f"proposal {proposal.id} has too few different items to split")
    return _drafts(state, gathered, groups, name_by_meaning, taken=taken)


def _check(what: str, name: str, choices: Collection[str]) -> None:
    if name not in choices:
        raise InputError(f"there is no {what} {name!r}; choose from {', '.join(choices)}")


def _drafts(
    state: State, gathered: Gathered, groups: list[Group], namer: Namer, *, taken: Sequence[Label]
) -> list[Draft]:
    """Name the groups. Largest first."""
    if not groups:
        return []
    labels = gathered.snapshot.labels
    taken = [*labels.values(), *taken]
    # New groups choose first, since the others take their class's name in the end.
    groups = sorted(groups, key=lambda group: (not group.new, -len(group.rows)))
    namings = _namings(state, gathered, groups, namer, [str(label) for label in taken])

    integers = [label for label in taken if isinstance(label, int)]
    free_integers = count(max(integers, default=0) + 1)
    drafts = []
    for group, naming in zip(groups, namings, strict=True):
        nearest = None if group.nearest is None else list(labels)[group.nearest]
        name: Label = styled_like(naming.name, labels.values())
        if not group.new and nearest is not None:
            name = labels[nearest]
        elif integers:
            name = next(free_integers)
        members = [number for row in group.rows for number in gathered.copies[row]]
        drafts.append(Draft(name, naming.keywords, group.new, nearest, members))
    return sorted(drafts, key=lambda draft: -len(draft.members))


def _namings(
    state: State, gathered: Gathered, groups: list[Group], namer: Namer, taken: list[str]
) -> list[Naming]:
    sample = gathered.sample
    if gathered.encoder.kind == "picture":
        paths = [[gathered.captions[row] for row in group.rows] for group in groups]
        pooled = [gathered.captions[row] for row in np.flatnonzero(sample.class_indices == POOLED)]
        return name_by_files(paths, pooled, taken)
    known = sample.class_indices >= 0
    rivals = sample.items.vectors[:0]
    if known.any():
        rivals = unit(group_sums(sample.items.vectors[known], sample.class_indices[known]))
    texts = [sample.items[group.rows] for group in groups]
    return namer(texts, rivals, taken, state.encoders.get(gathered.encoder).encode)


def _gather(state: State, numbers: Sequence[int] | None = None) -> Gathered | None:
    """These pooled items, or all, among a sample of the examples."""
    with state.reading() as (tx, snapshot):
        entries = pool.entries(tx, numbers)
        if not entries or snapshot.encoder is None:
            return None
        training, copies = state.training_set(tx).by_item(), _copies(entries)
        no_class_scores = snapshot.retention.dismissed(tx, snapshot.checkpoint)
        a_class = max(MOST_READ // max(len(training.classes), 1), PARAMETERS.most_examples)
        read = _first(training.class_indices, a_class, MOST_DISMISSED_READ)
        pooled = state.mended(tx, encoded([entries[numbers[0]] for numbers in copies]))
        examples, sizes = training.items[read], snapshot.retention.sizes(tx)
    items = pooled[:] + examples
    class_indices = np.append(np.full(len(copies), POOLED), training.class_indices[read])
    floods = find_floods(items)
    small = _small_classes(np.array([sizes.get(n, 0) for n in snapshot.labels]), training.described)
    if len(small) and (names := training.names()):
        named = np.flatnonzero(np.isin(names.class_indices, small))
        items, floods = items + names.items[named], np.append(floods, np.full(len(named), NO_FLOOD))
        class_indices = np.append(class_indices, names.class_indices[named])
    rows = _sampled(class_indices, floods, grouped=numbers is None)
    items, class_indices = items[rows], class_indices[rows]

    scores = np.empty((len(items), len(snapshot.classes)), np.float32)
    for block in blocks(len(items), ROWS_A_BLOCK):
        scores[block] = snapshot.scores(items[block])
    top, pooled = scores.max(axis=1, initial=0), class_indices == POOLED
    dismissed = class_indices == NO_CLASS
    if no_class_scores:
        dismissed |= pooled & (no_class_scores(items) > top.clip(PARAMETERS.dismissed_score))
    unknown = pooled & (top < snapshot.threshold)
    copies = [copies[row] if row < len(copies) else [] for row in rows.tolist()]
    return Gathered(
        snapshot,
        snapshot.encoder,
        Sample(
            _narrowed(items), class_indices, scores, unknown, dismissed, small, training.multi_label
        ),
        copies,
        [entries[numbers[0]].item if numbers else "" for numbers in copies],
        floods[rows],
    )


def _small_classes(sizes: Ints, described: Flags | None) -> Ints:
    """Those that lack examples. One that has few among very many is rare, and lacks none."""
    is_new = sizes * len(sizes) >= PARAMETERS.rare_share * sizes.sum()
    if described is not None:
        is_new |= described
    return np.flatnonzero(is_new & (sizes <= PARAMETERS.small_class))


def _sampled(class_indices: Ints, floods: Ints, *, grouped: bool) -> Ints:
    """The rows of all pooled items and of some examples, shuffled.

    Floods come last, so that they change neither which other rows are taken nor their order.
    """
    least, most = PARAMETERS.least_examples, PARAMETERS.most_examples

    def rows_of(flood: int, a_class: int, dismissed: int) -> Ints:
        rows = np.flatnonzero(floods == flood)
        taken = rows[_first(class_indices[rows], a_class, dismissed)]
        return np.append(rows[class_indices[rows] == POOLED], taken)

    rest = class_indices[floods == NO_FLOOD]
    classes = max(len(np.unique(rest[rest >= 0])), 1)
    if grouped:
        a_class = np.clip(np.sum(rest == POOLED) // classes, least, most)
    else:  # the examples only help with names
        a_class = np.clip(NAMING_SAMPLE // classes, 2, least)
    rows = np.random.default_rng(0).permutation(rows_of(NO_FLOOD, a_class, MOST_DISMISSED))
    flooded = (rows_of(flood, most, most) for flood in np.unique(floods[floods != NO_FLOOD]))
    return np.concatenate([rows, *flooded])


def _first(class_indices: Ints, a_class: int, dismissed: int) -> Ints:
    """The rows of the first so many examples of no class, and of each class."""
    most = {NO_CLASS: dismissed} | dict.fromkeys(range(class_indices.max(initial=0) + 1), a_class)
    return np.concatenate([np.flatnonzero(class_indices == one)[: most[one]] for one in most])


def _narrowed(items: Encoded) -> Encoded:
    """Grouping costs the cube of the width, and the filters' vectors are thousands wide."""
    if items.texts or items.vectors.shape[1] <= 4 * PICTURE_WIDTH:
        return items
    rows, strengths, _ = randomized_svd(items.vectors, PICTURE_WIDTH, n_iter=2, random_state=0)
    return Encoded(unit(rows * strengths))


def _copies(entries: dict[int, Entry]) -> list[list[int]]:
    """The numbers of each item's copies, which make no class."""
    copies: dict[object, list[int]] = defaultdict(list)
    for number, entry in sorted(entries.items(), key=lambda pair: pair[1].digest):
        key = entry.vector if entry.form else tidy(entry.item).casefold().strip(" .!?")
        copies[key].append(number)
    return list(copies.values())
