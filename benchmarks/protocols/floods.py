"""What floods of made-up auto-replies do to the other proposals."""

from collections import Counter
from datetime import date, timedelta

import numpy as np

from benchmarks.protocols.classifying import Figures, Start, learned
from benchmarks.protocols.data import Dataset
from newkind import Model
from newkind.results import Proposal

POOLED, COPIES = 3000, 1500
TEMPLATES = [
    "Thank you for contacting us. Your ticket #{number} has been received.",
    "Hello {first} {last}, we got your request {code} on {day:%d %B %Y} and will reply soon.",
    "Automatic reply: {first} {last} is out of the office until {day:%A %d %B}.",
    "Delivery to {first}.{last}@example.com failed",
    "hi {lower}, your card payment of {number} was declined on {day:%Y-%m-%d}",
]
FIRST = "Anna Ben Chidi Dana Emil Fatima Goran Hana Ivan Julia Kofi Lena Mateo Nora Omar Priya"
LAST = "Adams Berg Costa Diaz Evans Fischer Gupta Haddad Ito Jensen Kim Lopez Meyer Novak Okafor"


def flood(template: str, count: int, seed: int = 0) -> list[str]:
    """So many different texts, or as many as the template allows."""
    random = np.random.default_rng(seed)
    texts = (
        template.format(
            number=random.integers(10_000, 10_000_000),
            code=f"REQ-{random.integers(1 << 24):X}0",
            first=(first := random.choice(FIRST.split())),
            last=random.choice(LAST.split()),
            lower=first.lower(),
            day=date(2026, 1, 1) + timedelta(int(random.integers(365))),
        )
        for _ in range(2 * count)
    )
    return list(dict.fromkeys(texts))[:count]


def floods(start: Start, data: Dataset, seed: int) -> Figures:
    """The other proposals as floods arrive and are decided. 75% of the classes are known."""
    random = np.random.RandomState(seed)
    examples = data.train.of(data.known(0.75, seed)).draw(0.1, random)[0]
    pooled = data.train[random.permutation(len(data.train))[:POOLED]]
    truth = dict(zip(pooled.items, pooled.labels, strict=True))
    model = learned(start, examples)
    model.collect(pooled.items)
    figures = _others(model.discover(), truth, "no flood")

    sent = [set(flood(template, COPIES, seed)) for template in TEMPLATES]
    model.collect(sorted(set().union(*sent)))
    proposals = model.discover()
    whole = [proposal.id for proposal in proposals if set(proposal.items) in sent]
    figures |= _others(proposals, truth, "pooled") | {"whole floods": len(whole)}

    for title, decide in (("accepted", Model.accept), ("dismissed", Model.dismiss)):
        decide(model, [p.id for p in proposals if p.items[0] not in truth])
        figures |= _others(model.discover(), truth, title)
        model.undo()
        proposals = model.discover()
    return figures


def _others(proposals: list[Proposal], truth: dict[str, str], title: str) -> Figures:
    others = [Counter(map(truth.get, p.items)) for p in proposals if p.items[0] in truth]
    purity = sum(max(labels.values()) for labels in others) / sum(map(Counter.total, others))
    return {f"{title}: count": len(others), f"{title}: purity": 100 * purity}
