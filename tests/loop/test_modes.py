import sqlite3
from contextlib import closing

import pytest

from newkind import InputError, Model, encoders


def rows_in(path, table):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture(scope="module")
def original(sample):
    model = Model(keep_examples=False)
    model.learn(sample.items, sample.labels, ids=[f"ticket-{row}" for row in sample.items])
    return model


@pytest.fixture
def sums(original, path):
    original.backup(path)
    with Model(path) as model:
        yield model


def test_nothing_learned_stays_in_the_file(sums, sample, path):
    answers = sums.collect(sample.traffic)
    assert len(sums.pool) == sum(answer.label is None for answer in answers) < len(answers)
    first, second, third, *_ = sums.discover()
    sums.collect(first.items[:1], ids=["a copy"])
    sums.accept(first.id, name="accepted")
    sums.dismiss(second.id)
    sums.learn(third.items[:1], ["accepted"])

    file, learned = path.read_bytes(), [*sample.items, *first.items, *second.items, third.items[0]]
    vectors = encoders.load(encoders.ENGLISH).encode([*learned, third.items[1]]).astype("<f2")
    traces = [
        (text.encode() in file, vector.tobytes()[:16] in file)
        for text, vector in zip([*learned, third.items[1]], vectors, strict=True)
    ]
    assert traces == [(False, False)] * len(learned) + [(True, True)]  # the last is still pooled
    assert b"ticket-" not in file
    assert sums.proposals.get(third.id).items == third.items[1:]
    assert sums.sizes["accepted"] == first.size + 1

    sums.collect(second.items)
    assert not any(len({*p.items} & {*second.items}) > 2 for p in sums.discover())


def test_no_picture_stays_in_the_file(path, drawings):
    model = Model(path, encoder="filters", keep_examples=False)
    model.learn(drawings.items, drawings.labels)
    model.collect(drawings.traffic)
    proposal = model.discover()[0]
    model.accept(proposal.id)
    file = path.read_bytes()
    held = {item for item in drawings.truth if item.read_bytes()[200:232] in file}
    assert held == {item for item in drawings.truth if str(item).encode() in file}
    assert held == {pooled.item for pooled in model.pool}
    assert held.isdisjoint([*drawings.items, *proposal.items])


def test_merging_and_renaming_equal_learning_so_from_the_start(sums, sample):
    a, b, c, *_ = sums.classes
    sums.merge([a, b], into="both")
    sums.rename(c, "renamed")
    direct, names = Model(keep_examples=False), {a: "both", b: "both", c: "renamed"}
    direct.learn(sample.items, [names.get(label, label) for label in sample.labels])
    assert (sums.sizes, sums.predict(sample.test)) == (direct.sizes, direct.predict(sample.test))


def test_a_forgotten_class_is_unknown_and_a_file_counts_twice(sums, sample):
    gone, kept = sums.classes[:2]
    sizes = sums.sizes
    sums.forget(gone)
    sums.learn(again := [i for i in sample.items if sample.truth[i] == kept], [kept] * len(again))
    answers = sums.predict([item for item in sample.items if sample.truth[item] == gone])
    assert {answer.label for answer in answers} == {None}
    assert (gone in sums.classes, sums.sizes[kept]) == (False, 2 * sizes[kept])


def test_what_sums_cannot_do_is_refused_with_the_reason(sums, sample, tmp_path):
    revision, text = sums.revision, sample.items[0]
    for deed in (
        sums.undo,
        sums.evaluate,
        lambda: sums.relabel([text], "other"),
        lambda: sums.forget(examples=[text]),
        lambda: sums.forget(ids=[f"ticket-{text}"]),
        lambda: sums.forget(sums.classes[0], erase=True),
        lambda: sums.rebuild(encoders.ENGLISH),
        lambda: sums.set_reject_share(0.1),
        lambda: sums.export(tmp_path / "examples.csv"),
    ):
        with pytest.raises(InputError, match=r"cannot .* keep_examples=False, a model holds only"):
            deed()
    with pytest.raises(InputError, match=r"'new' would have 4 different examples.*at least 5"):
        sums.learn(sample.traffic[:4] * 2, ["new"] * 8)
    with pytest.raises(InputError, match="a model would have 1 different example"):
        Model(keep_examples=False).learn([text], [None])
    assert sums.revision == revision
    assert (sums.examples(), sums.explain(text).examples, sums.map()) == ([], [], [])


def test_memory_bounds_the_file_through_the_whole_loop(path, sample):
    model = Model(path, memory=30)
    assert model.learn(sample.items, sample.labels).counts["let_go"] == len(sample.items) - 30
    assert (set(model.sizes.values()), rows_in(path, "examples")) == ({5}, 30)
    kept, answers = model.examples(), model.predict(sample.test)
    model.learn(sample.items, sample.labels)
    assert (model.examples(), model.predict(sample.test)) == (kept, answers)

    model.collect(sample.traffic)
    model.accept(model.discover()[0].id, name="new")
    assert (sum(model.sizes.values()), min(model.sizes.values())) == (30, 4)
    model.undo()
    assert (model.examples(), model.predict(sample.test)) == (kept, answers)
    with pytest.raises(InputError, match="can no longer be undone"):
        model.undo()


def test_a_memory_smaller_than_the_classes_is_refused(sample):
    model = Model(memory=5)
    with pytest.raises(InputError, match="an example for each of 6 classes"):
        model.learn(sample.items, sample.labels)
    assert model.classes == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"memory": 9}, {"memory": 8}),
        ({}, {"memory": 8}),
        ({}, {"keep_examples": False}),
        ({"keep_examples": False}, {"keep_examples": True}),
    ],
)
def test_the_mode_is_stored_and_a_conflict_is_an_error(path, first, second):
    started, opened = Model(path, **first), Model(path)
    assert (opened.memory, opened.keep_examples) == (started.memory, started.keep_examples)
    with pytest.raises(InputError, match="was started with"):
        Model(path, **second)


@pytest.mark.parametrize(
    "options",
    [
        {"memory": 0},
        {"memory": 2.5},
        {"keep_examples": "no"},
        {"memory": 9, "keep_examples": False},
    ],
)
def test_a_bad_mode_leaves_no_file(path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        Model(path, **options)
    assert not path.exists()
