from collections import Counter
from itertools import product

import numpy as np
import pytest

from newkind import Model
from newkind.discovery.floods import NO_FLOOD, find_floods
from newkind.encoders.encoded import Encoded

NAMES = [" ".join(pair) for pair in product(["Ana", "Bo", "Cy", "Di", "Ed"], ["Fox", "Gil", "Hu"])]
MONTHS = ["March", "April", "May", "June"]
TICKET = "Thank you for contacting us. Your ticket #{n} has been received."
AWAY = "Automatic reply: {name} is out of the office until {day} {month}."
TEMPLATES = [
    TICKET,
    AWAY,
    "Ticket {n} received",
    "Delivery to user{n}@example.com failed",
    "hi {lower}, your parcel AB-{n} left our depot on 2026-05-{day}",
    "お問い合わせ番号{n}を受け付けました。",
]


def flood(template, count, start=0):
    return [
        template.format(
            n=n, name=NAMES[n % 15], lower=NAMES[n % 15].lower(), day=n % 29, month=MONTHS[n % 4]
        )
        for n in range(start, start + count)
    ]


def floods_in(texts):
    floods = find_floods(Encoded(np.zeros((len(texts), 1), np.float32), texts))
    return {
        frozenset(texts[row] for row in np.flatnonzero(floods == one))
        for one in set(floods) - {NO_FLOOD}
    }


def contents(proposals):
    return {(proposal.new, frozenset(proposal.items)) for proposal in proposals}


@pytest.mark.parametrize("count", [100, 1500])
def test_each_template_is_one_flood_with_all_its_copies(sample, count):
    floods = [flood(template, count) for template in TEMPLATES]
    texts = [*sample.truth, *(text for texts in floods for text in texts), "?"]
    assert floods_in(texts) == set(map(frozenset, floods))


def test_a_shared_signature_makes_no_flood(sample):
    signature = "Kind regards. This message is confidential, and only its addressee may read it."
    assert floods_in([f"{text} {signature}" for text in sample.truth]) == set()


@pytest.mark.parametrize("grouping", ["ward", "birch"])
def test_floods_are_proposals_of_their_own_and_leave_the_others_alone(model, sample, grouping):
    model.collect(sample.traffic)
    before = contents(model.discover(grouping=grouping))
    floods = [flood(TICKET, 300), flood(AWAY, 40)]
    model.collect(floods[0] + floods[1])
    after = contents(model.discover(grouping=grouping))
    assert after == before | {(True, frozenset(texts)) for texts in floods}


@pytest.mark.parametrize("keep_examples", [True, False])
@pytest.mark.parametrize("decide", [Model.accept, Model.dismiss])
def test_a_decided_flood_is_not_new_again_and_spoils_nothing(sample, decide, keep_examples):
    model = Model(keep_examples=keep_examples)
    model.learn(sample.items, sample.labels)
    model.collect(flood(TICKET, 200))
    [proposal] = model.discover()
    decide(model, proposal.id)
    model.collect(sample.traffic + flood(TICKET, 50, start=1000))
    new = [Counter(map(sample.truth.get, p.items)) for p in model.discover() if p.new]
    assert not any(None in labels for labels in new)
    pure = {label for labels in new for label in labels if labels[label] > 0.8 * labels.total()}
    assert pure >= {"cancel_subscription", "discount_code", "invoice_request"}
