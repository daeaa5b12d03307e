"""Checks, calibrating to them, and what each change reports."""

import pickle
import threading

import pytest

from newkind import InputError, Model, read


def truths(sample, items):
    return [sample.truth[item] for item in items]


@pytest.fixture
def checked(model, sample):
    """Half of its checks are of classes that it lacks."""
    items = sample.test + sample.traffic
    model.checks.add(items, truths(sample, items))
    return model


def precision(model, sample, label=None):
    items = sample.test + sample.traffic
    pairs = zip(model.predict(items), truths(sample, items), strict=True)
    marks = [one.label == truth for one, truth in pairs if one.label and label in (None, one.label)]
    return sum(marks) / len(marks)


def test_checks_are_kept_and_never_learned(model, sample, path):
    before = model.predict(sample.test)
    change = model.checks.add([*sample.test, " "], [*truths(sample, sample.test), "refund"])
    assert change.counts == {"checks": len(sample.test), "replaced": 0, "skipped": 1}
    assert "Counted as no class until learned: 'cancel_subscription'" in change.summary
    assert (model.predict(sample.test), len(model.examples())) == (before, len(sample.items))
    assert [one.item for one in Model(path).checks] == sample.test
    direct = model.evaluate(sample.test, truths(sample, sample.test))
    assert model.checks.evaluate().accuracy == direct.accuracy
    assert model.checks.add(sample.test, truths(sample, sample.test)).number is None
    model.undo()
    assert len(model.checks) == 0


def test_a_check_is_one_for_each_id_under_its_latest_label(model):
    model.checks.add(["hello"] * 3, ["refund"] * 3, ids=[1, 2, "2"])
    assert model.checks.add(["hello"], ["LATE_delivery"], ids=["1"]).counts["replaced"] == 1
    assert sorted((str(one.id), one.label) for one in model.checks) == [
        ("1", "late_delivery"),
        ("2", "refund"),
    ]


def test_checks_follow_renames_and_merges_and_their_undo(checked):
    before = list(checked.checks)
    accuracy = checked.checks.evaluate().best_accuracy
    assert checked.rename("refund", "money").effect.hurt == []
    checked.merge(["money", "payment_declined"], into="payments")
    assert not {"refund", "money", "payment_declined"} & {one.label for one in checked.checks}
    assert checked.checks.evaluate().best_accuracy >= accuracy
    checked.undo(), checked.undo()
    assert list(checked.checks) == before


def test_a_check_that_an_example_repeats_is_left_out(checked, sample):
    count = len(checked.checks)
    assert (
        checked.learn(sample.test[:3], truths(sample, sample.test[:3])).effect.checks == count - 3
    )
    result = checked.checks.evaluate()
    assert (result.rows, result.skipped) == (count - 3, 3)


def test_a_pooled_copy_of_a_check_is_never_learned(model, proposals):
    first = proposals[0]
    model.checks.add(first.items[:2], [first.name] * 2)
    assert model.accept(first.id).counts["examples"] == first.size - 2
    assert model.checks.evaluate().rows == 2
    model.forget(ids=first.ids[:1], erase=True)
    assert len(model.checks) == 1


def test_checks_are_erased_and_exported(checked, path, tmp_path):
    checked.checks.add(["Quixwort wants a refund", "hm"], ["refund", None], ids=["T-9", None])
    checked.checks.export(tmp_path / "checks.csv")
    back = read(tmp_path / "checks.csv")
    assert list(zip(back.items, back.labels, strict=True)) == [
        (c.item, c.label) for c in checked.checks
    ]
    assert checked.checks.remove(["hm"]).summary == "Forgot 1 check."
    checked.forget(ids=["T-9"], erase=True)
    assert b"Quixwort" not in path.read_bytes()


def test_a_change_names_the_class_that_it_hurt(checked, sample):
    twins = [f"{item}!" for item in sample.test + sample.traffic if sample.truth[item] == "refund"]
    change = checked.learn(twins, ["money"] * len(twins))
    [hurt] = change.effect.hurt
    assert (hurt.label, hurt.right_before) == ("refund", len(twins))
    assert hurt.right_after < len(twins) / 2
    assert change.accuracy_after < change.accuracy_before - 0.05
    assert "on the checks" in str(change)
    assert "It hurt 'refund'" in str(change)
    assert checked.history()[-1].effect == change.effect


def test_without_checks_a_change_counts_the_pooled_items_that_it_moved(model, proposals, sample):
    before = model.predict(sample.traffic)
    change = model.accept(proposals[0].id)
    moved = sum(
        a.label != b.label for a, b in zip(before, model.predict(sample.traffic), strict=True)
    )
    assert (change.effect.pooled, change.effect.changed) == (len(sample.traffic), moved)
    assert "only estimated from the examples" in str(change)
    assert model.merge(model.classes[:1], into="other name").effect.changed < 5


def test_a_precision_holds_through_changes_and_undo(checked, sample, path):
    plain = checked.predict(sample.test)
    assert "at 90% precision or more" in checked.calibrate(0.9).summary
    assert precision(checked, sample) > 0.9
    promised = checked.predict(sample.test)
    assert Model(path).predict(sample.test) == promised
    assert pickle.loads(pickle.dumps(checked.replica())).predict(sample.test) == promised

    checked.forget("login_problem")
    assert (checked.promise.precision, precision(checked, sample) > 0.9) == (0.9, True)
    checked.undo()
    assert checked.predict(sample.test) == promised
    assert "no longer keeps" in checked.set_reject_share(None).summary
    assert checked.predict(sample.test) == plain


def test_checks_that_are_all_right_do_not_vouch_for_unrelated_items(model, sample):
    items = [item for item in sample.test if sample.truth[item] in model.classes]
    model.checks.add(items, truths(sample, items))
    model.calibrate(0.7)
    assert model.promise.answered > 0.9
    unrelated = model.predict(["What is the capital of Peru?", "asdf qwer", "Bake for an hour"])
    assert [(one.label, one.confidence < 0.5) for one in unrelated] == [(None, True)] * 3


def test_too_few_checks_promise_nothing_and_say_how_many_more(model, sample):
    with pytest.raises(InputError, match="needs at least 59 checks"):
        model.calibrate(0.95)
    model.checks.add(sample.test[:20], truths(sample, sample.test[:20]))
    assert "more checks" in model.calibrate(0.95).summary
    assert {one.label for one in model.predict(sample.test)} == {None}
    items = [f"{item} {ending}" for ending in ("please", "thanks") for item in sample.test]
    model.checks.add(items, truths(sample, sample.test) * 2)
    assert (model.promise.shortfalls, model.promise.answered > 0.5) == ([], True)


def test_a_class_keeps_its_own_precision_through_a_merge(checked, sample):
    checked.calibrate(0.8, classes={"Refund": 0.99})
    checked.merge(["refund", "payment_declined"], into="money")
    assert checked.promise.classes == {"money": 0.99}
    assert [one.label for one in checked.promise.shortfalls] == ["money"]
    labels = {one.label for one in checked.predict(sample.test)}
    assert ("money" in labels, "login_problem" in labels) == (False, True)


def test_collecting_changes_no_answer_of_a_model_calibrated_to_its_pool(model, sample):
    with pytest.raises(InputError, match="under 50 items"):
        model.calibrate()
    model.collect(sample.traffic)
    model.calibrate()
    before = model.predict(sample.test)
    model.collect(sample.test)
    assert (model.predict(sample.test), model.promise.source) == (before, "pool")


@pytest.mark.parametrize("share", [0, 1, 95, "high", float("nan")])
def test_a_bad_precision_is_named(checked, share):
    with pytest.raises(InputError, match=r"such as 0\.95"):
        checked.calibrate(share)


def test_a_model_that_keeps_no_example_keeps_no_check(sample):
    with pytest.raises(InputError, match=r"cannot keep checks.*only sums"):
        Model(keep_examples=False).checks.add(sample.items, sample.labels)


def test_pictures_can_be_checks(drawings):
    model = Model(encoder="filters")
    model.learn(drawings.items, drawings.labels)
    model.checks.add([one.read_bytes() for one in drawings.test], truths(drawings, drawings.test))
    model.rename("ball", "dot")
    model.forget(erase=True)
    first = next(iter(model.checks))
    assert model.thumbnail(first.number, check=True).startswith(b"\xff\xd8")
    assert model.checks.evaluate().best_accuracy == 1


def test_a_trial_is_seen_by_nobody_else_and_dropped(checked, sample, path):
    checked.collect(sample.traffic[:3])
    contents, answers, seen = path.read_bytes(), checked.predict(sample.test), []
    with checked.trial():
        checked.forget("refund", erase=True)
        checked.pool.clear()
        checked.calibrate(0.9)
        assert ("refund" in checked.classes, len(checked.pool)) == (False, 0)
        other = threading.Thread(target=lambda: seen.append(checked.predict(sample.test)))
        other.start(), other.join()
    assert (path.read_bytes(), seen, checked.predict(sample.test)) == (contents, [answers], answers)


@pytest.mark.parametrize("fair", [True, False])
def test_calibrating_says_when_the_checks_leave_out_classes(model, sample, fair):
    model.collect([f"{item} thanks" for item in sample.items])
    items = [f"{item}{ending}" for item in sample.test for ending in ("", "!", " please")]
    labels = truths(sample, sample.test)
    rows = [(item, labels[n // 3]) for n, item in enumerate(items) if fair or labels[n // 3] > "l"]
    model.checks.add(*zip(*rows, strict=True))
    assert ("not like the pool" in model.calibrate(0.8).summary) != fair
