"""The numbers behind proposals and questions, on small draws from the train rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from sklearn.metrics import f1_score

from benchmarks import tickets
from benchmarks.protocols.classifying import Figures, best
from benchmarks.protocols.data import NO_CLASS, Rows, load
from benchmarks.protocols.discovering import agreement
from benchmarks.protocols.floods import TEMPLATES, flood
from benchmarks.protocols.names import name_figures
from benchmarks.protocols.systems import Remembering, newkind
from newkind import Model
from newkind.discovery.floods import NO_FLOOD, find_floods
from newkind.discovery.parameters import PARAMETERS, Parameters
from newkind.encoders.encoded import Encoded
from newkind.results import Proposal

DEFAULTS = Parameters()
# The first value mostly turns the rule off.
MOVES = {
    "least_flood": (4, 16),
    "flood_growth": (1, 5),
    "name_weight": (1, 0.1),
    "most_filled": (100, 3),
    "least_template_share": (0, 0.7),
    "least_copy_share": (0, 0.95),
    "least_examples": (2, 24),
    "most_examples": (1000, 24),
    "score_weight": (0, 1),
    "ngram_weight": (0, 0.7),
    "most_topics": (64, 180),
    "most_whitening": (0, 0.8),
    "most_neighbours": (6, 21),
    "smoothed_weight": (0, 0.6),
    "agreement_weight": (0, 0.4),
    "count_penalty": (0, 0.14),
    "class_share": (0.25, 0.6),
    "novel_unknown_share": (0, 0.6),
    "novel_example_ratio": (100, 0.25),
    "least_novel_share": (0, 0.3),
    "least_unknown_share": (0, 0.3),
    "small_class": (-1, 10),
    "claim_ratio": (0, 0.7),
    "most_claimed_unknown": (1, 0.7),
    "anchor_weight": (0, 2),
    "temperature": (0.01, 0.1),
    "balance": (0, 0.4),
    "outlier_ratio": (-100, 0.6),
    "least_cohesion": (0, 0.15),
    "chance_cohesion": (0, 0.6),
    "broad_cohesion": (1, 0),
    "heart_quantile": (0.1, 0.5),
    "least_mixing": (0, 0.7),
    "dismissed_score": (0.2, 0.6),
    "merge_cosine": (2, 0.5),
    "merge_cosine_step": (0, 0.06),
    "merge_quantile": (0.5, 1),
    "candidates_a_question": (1, 30),
    "question_ngram_weight": (0, 1),
    "rival_weight": (0, 1),
    "usage_weight": (0, 0.2),
}
BROAD = "snippets"
SETS = ("banking77", "clinc150", "stackoverflow", BROAD)
MOST_CLASSES, POOLED, LARGE_POOL = 40, 1300, 4000
SMALL_POOLS, ONE_OFFS = 3, 30
SIGNATURE = "This message is confidential. If it is not meant for you, please delete it."


Run = Callable[[], Figures]


@dataclass(frozen=True)
class Case:
    """A model with its pool. It is made once, since no parameter matters before `discover`."""

    model: Model
    pooled: Rows
    best: list[str | None]

    @classmethod
    def of(cls, model: Model, examples: Rows, pooled: Rows, more: Sequence[str] = ()) -> "Case":
        if len(examples):
            model.learn(examples.items, examples.labels)
        answers = model.collect([*pooled.items, *more])[: len(pooled)]
        return cls(model, pooled, [answer.best for answer in answers])

    def discover(self) -> tuple[list[Proposal], float]:
        """The proposals, and the pool's matched accuracy. A row left out goes to its `best`."""
        proposals = self.model.discover()
        names = {item: proposal.name for proposal in proposals for item in proposal.items}
        rows = zip(self.pooled.items, self.best, strict=True)
        groups = [names.get(item, best) or "" for item, best in rows]
        return proposals, agreement(self.pooled.labels, groups)["accuracy"]


def measure(moved: Parameters, folder: Path, encoder: str, seeds: int) -> Figures:
    changed = {name for name, value in asdict(moved).items() if value != getattr(DEFAULTS, name)}
    figures = defaultdict(list)
    for name, seed in product(SETS, range(seeds)):
        for run in _runs(folder, name, encoder, seed):
            found, read = _as_usual(run)
            if changed & read:
                with patch.dict(vars(PARAMETERS), asdict(moved)):
                    found = run()
            for title, figure in found.items():
                figures[title].append(figure)
    with patch.dict(vars(PARAMETERS), asdict(moved)):
        several = _hidden(
            folder, encoder, *(v for n, v in asdict(moved).items() if "residual" in n)
        )
    return {title: fmean(values) for title, values in figures.items()} | several


@cache
def _hidden(folder: Path, encoder: str, *residual_parameters: float) -> Figures:
    return tickets.hidden(encoder, folder, dev=True)


@cache
def _as_usual(run: Run) -> tuple[Figures, set[str]]:
    """Its figures, and the parameters that it reads. Moving any other cannot change them."""
    read = set()

    def noting(parameters: Parameters, name: str) -> object:
        read.add(name)
        return object.__getattribute__(parameters, name)

    with patch.object(Parameters, "__getattribute__", noting):
        return run(), read


@cache
def _runs(folder: Path, name: str, encoder: str, seed: int) -> list[Run]:
    random, train = np.random.RandomState(seed), load(folder, name, dev=True).train
    classes = random.permutation(train.classes).tolist()[:MOST_CLASSES]
    spare, rest = train.of(classes).draw(20, random)
    pooled, unpooled = np.split(random.permutation(len(rest)), [POOLED])
    pooled, unpooled = rest[pooled], rest[unpooled]
    known = classes[: len(classes) * 3 // 4]

    def case(examples: Rows, pooled: Rows, more: Sequence[str] = ()) -> Case:
        return Case.of(newkind(encoder), examples, pooled, more)

    many = (spare + unpooled).of(classes[: len(classes) // 2]).draw(60, random)[0]
    runs = [partial(_grouped, "60 a class", case(many, pooled[: POOLED // 2]))]
    if name in (BROAD, "banking77"):
        examples, others = train.draw(0.1, random)
        examples = examples.of(train.classes[: len(train.classes) * 3 // 4])
        large = others[random.permutation(len(others))[:LARGE_POOL]]
        runs.append(partial(_grouped, "large pool", case(examples, large)))
    if name == BROAD:
        return runs

    described = newkind(encoder)
    described.describe(known)
    runs += [
        partial(_grouped, "10 a class", case(spare.of(known).draw(10, random)[0], pooled)),
        partial(_grouped, "described", Case.of(described, spare[:0], pooled)),
        partial(_unlabelled, case(spare[:0], pooled)),
        partial(_floods, pooled.items),
        partial(_questions, encoder, spare.draw(2, random)[0], pooled, unpooled[:POOLED]),
    ]
    other = load(folder, "banking77" if name == "clinc150" else "clinc150", dev=True).train
    for _ in range(SMALL_POOLS):
        some = random.permutation(classes).tolist()
        one_offs = random.permutation(other.draw(1, random)[0].items)[:ONE_OFFS]
        few = rest.of(some[:9]).draw(15, random)[0]
        runs.append(partial(_small_pool, case(spare.of(some[:6]), few, one_offs)))
    for keep_examples in (True, False):
        some = random.permutation(classes).tolist()
        dismissed = some[4::2]
        model = Model(encoder=Remembering(encoder), keep_examples=keep_examples)
        examples = _relabelled(spare.of(some[:4] + dismissed), dismissed, None)
        few = _relabelled(rest.of(some[4:]).draw(15, random)[0], dismissed, NO_CLASS)
        runs.append(partial(_dismissed, Case.of(model, examples, few)))
    return runs


def _grouped(title: str, case: Case) -> Figures:
    return {title: case.discover()[1]}


def _unlabelled(case: Case) -> Figures:
    proposals, accuracy = case.discover()
    return {"no class": accuracy, "names": name_figures(proposals, case.pooled)["names right"]}


def _small_pool(case: Case) -> Figures:
    proposals, accuracy = case.discover()
    one_offs = {item for p in proposals for item in p.items} - set(case.pooled.items)
    return {"small pool": accuracy, "one-offs": 100 - 100 * len(one_offs) / ONE_OFFS}


def _dismissed(case: Case) -> Figures:
    """The share of rows that are rightly in a new proposal, or rightly in none."""
    new = [item for p in case.discover()[0] if p.new for item in p.items]
    right = np.isin(case.pooled.items, new) == (case.pooled.labels != NO_CLASS)
    return {"dismissed": 100 * right.mean()}


def _questions(encoder: str, examples: Rows, pooled: Rows, scored: Rows) -> Figures:
    model = Case.of(newkind(encoder), examples, pooled).model
    truth = dict(zip(pooled.items, pooled.labels, strict=True))
    for _ in range(4):
        asked = [question.item for question in model.pool.questions(len(model.classes), checks=0)]
        model.learn(asked, [truth[item] for item in asked])
    return {"questions": 100 * np.mean(best(model, scored) == scored.labels)}


def _floods(texts: Sequence[str]) -> Figures:
    """F1 of telling small floods from people's texts, half of which end in one signature."""
    copies = [text for template in TEMPLATES for text in flood(template, 40)]
    texts = [*copies, *texts, *(f"{text} {SIGNATURE}" for text in texts)]
    found = find_floods(Encoded(np.zeros((len(texts), 1), np.float32), texts)) != NO_FLOOD
    return {"floods": 100 * f1_score(np.arange(len(texts)) < len(copies), found)}


def _relabelled(rows: Rows, classes: list[str], label: str | None) -> Rows:
    return Rows(rows.items, np.where(np.isin(rows.labels, classes), label, rows.labels))
