from contextlib import nullcontext
from fractions import Fraction
from math import log

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from newkind import (
    Model,
    encoders,
    progress,
)
from newkind.arrays import unit
from newkind.encoders.encoded import Encoded
from newkind.encoders.pictures.pixels import (
    SHAPES,
    PixelEncoder,
    to_pixels,
    to_vectors,
)
from newkind.errors import InputError
from newkind.methods.negotiated import (
    Negotiated,
    formulas,
    rejection,
)
from newkind.methods.negotiated.negatives import scrambled
from newkind.methods.negotiated.settings import (
    PRESETS,
    NegotiatedSettings,
)
from newkind.methods.negotiated.training import TrainState
from newkind.methods.network import (
    Setup,
    Task,
)

GREY, COLOUR = SHAPES["grey"], SHAPES["colour"]
WALSH = np.array([[1, 1, 1, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 0, 0, 1]], np.float32)
NONE_TAKEN = np.zeros(0, np.int64)


def floats(*rows):
    return np.array(rows, np.float32)


def state(shape, **settings):
    return TrainState(shape, NegotiatedSettings(**settings), "cpu")


def stripes(classes, seed=0, each=16):
    """Noisy grey pictures, each class with a bright band of its own."""
    outputs = np.repeat(classes, each)
    pixels = np.random.default_rng([seed, *classes]).integers(0, 60, (len(outputs), *GREY), "u1")
    for picture, output in zip(pixels, outputs, strict=True):
        picture[4 * output : 4 * output + 4] += 180
    return Task(Encoded(to_vectors(pixels)), outputs, max(classes) + 1)


def on_pixels(**settings):
    return Setup(NegotiatedSettings(**settings), "cpu", lambda: PixelEncoder("grey"))


def blobs(classes, seed=0, each=10):
    outputs, centres = np.repeat(classes, each), np.random.default_rng(0).normal(size=(9, 32))
    spread = np.random.default_rng([seed, *classes]).normal(0, 0.3, (len(outputs), 32))
    return Task(Encoded(unit((centres[outputs] + spread).astype("f4"))), outputs, max(classes) + 1)


def on_vectors(**settings):
    encoder = encoders.load(lambda texts: np.ones((len(texts), 32)))
    return Setup(NegotiatedSettings(**{"code_length": 8} | settings), "cpu", lambda: encoder)


def through(tasks, setup, network=None):
    for task in tasks:
        network = Negotiated.train(task, network, setup)
    return network


def accuracy(network, task):
    return np.mean(network.scores(task.items).argmax(axis=1) == task.outputs)


def accepted(network, task):
    return network.scores(task.items).max(axis=1) >= network.calibration.threshold


# The formulas


def test_walsh_codes():
    assert np.array_equal(formulas.walsh(4), WALSH)
    codes = formulas.walsh(16)
    assert np.array_equal((codes[:, None] != codes).sum(axis=2), 8 * (1 - np.eye(16)))


def test_softened_sigmoid():
    values = floats(0, 3 * log(3), -3 * log(4))
    assert formulas.softened_sigmoid(values, 3) == pytest.approx([1 / 2, 3 / 4, 1 / 5])


def test_cross_entropies():
    found = formulas.cross_entropies(floats([1, 0], [0.5, 0.5]), floats([0.5, 0.5], [0.8, 0.2]))
    assert found == pytest.approx(floats([log(2), -log(0.8)], [log(2), -log(0.4)]))


def test_new_classes_take_the_nearest_free_code_in_turn():
    means = floats(*[[0.9, 0.8, 0.4, 0.1]] * 3)  # nearest to 1100, then 1010, 1111 and 1001
    assert formulas.nearest_free(means, WALSH, NONE_TAKEN, 3).tolist() == [2, 1, 0]
    assert formulas.nearest_free(means, WALSH, np.array([1]), 3).tolist() == [2, 0, 3]


def test_the_output_is_the_target_when_a_code_is_chosen():
    # A 1 predicts sigmoid(1 / s) and a 0 predicts a half. Of a mean output of 0.55, the 1 is the
    # better prediction at s = 3 (0.58) and the worse at s = 1 (0.73).
    means, book = floats([0.55]), floats([0], [1])
    assert formulas.nearest_free(means, book, NONE_TAKEN, 3).tolist() == [1]
    assert formulas.nearest_free(means, book, NONE_TAKEN, 1).tolist() == [0]


@pytest.mark.parametrize(("rate", "target"), [(0, [1, 0]), (0.75, [0.4, 0.6]), (1, [0.2, 0.8])])
def test_negotiated_targets(rate, target):
    assert formulas.negotiate(floats(1, 0), floats(0.2, 0.8), rate) == pytest.approx(target)


def test_the_schedule_gives_every_task_an_equal_share():
    rate, shares = Fraction(3, 4), []
    for tasks in range(1, 6):
        shares = [*(share * rate for share in shares), 1 - rate]
        assert shares == [Fraction(1, tasks + 3)] * tasks
        assert formulas.next_rate(rate) == rate / (2 * rate - rate**2)
        rate = formulas.next_rate(rate)


def test_nearness_runs_from_undecided_to_the_negotiated_target():
    outputs = floats([0.5] * 4, [0.75, 0.25, 0.75, 0.25])  # the second is half way to 1010
    expected = floats([0, 0], [1, -1 / 3])
    assert formulas.nearness(outputs, WALSH[1:3], 0.5) == pytest.approx(expected)


@pytest.mark.parametrize("codes", [formulas.walsh(16), np.eye(16, dtype="f4")])
@pytest.mark.parametrize("rate", [0, 0.9])
def test_scores_rank_codes_by_euclidean_distance(codes, rate):
    outputs = np.random.default_rng(0).uniform(0.3, 0.7, (50, 16)).astype("f4")
    scores = rejection.as_scores(formulas.nearness(outputs, codes, rate))
    distances = np.linalg.norm(outputs[:, None] - codes, axis=2)
    assert np.array_equal((-scores).argsort(axis=1), distances.argsort(axis=1))
    assert 0 < scores.min() < scores.max() < 1


def test_the_threshold_is_a_share_of_the_usual_reach():
    assert rejection.reach(floats(0.2, 0.8, 0.9), examples=21) == pytest.approx(0.6)
    preset = state([9], strictness=0.5).preset
    assert rejection.nearness_needed(floats(0.1, 0.6, 0.9), preset) == pytest.approx(0.55 * 0.6)


def test_a_correction_changes_only_what_is_wrong():
    right, wrong = [0.75, 0.25, 0.75, 0.25], [0.75, 0.75, 0.25, 0.25]
    targets = formulas.corrected(
        floats(right, wrong), np.array([0, 0]), WALSH[1:3], 0.5, ceiling=0.2
    )
    assert targets[0] == pytest.approx(right)
    # It keeps a fifth of its lean, (0.55, 0.55, 0.45, 0.45), and goes half way to 1010.
    assert targets[1] == pytest.approx([0.775, 0.275, 0.725, 0.225])


# The networks


@pytest.mark.parametrize(
    ("network", "shape", "parameters"),
    [
        ("mnist", GREY, 44_432),
        ("fashion-mnist", GREY, 692_928),
        ("cifar10", COLOUR, 583_502),
        ("cifar100", COLOUR, 1_856_000),
    ],
)
def test_published_parameter_counts(network, shape, parameters):
    built = state(shape, network=network).network
    assert sum(weights.numel() for weights in built.parameters()) == parameters


@pytest.mark.parametrize(("shape", "name"), [(GREY, "mnist"), (COLOUR, "cifar10"), ([9], "head")])
def test_the_shape_picks_the_network_and_its_settings(shape, name):
    assert state(shape).preset == PRESETS[name]


def test_a_network_starts_as_keras_would():
    *_, dense = state(GREY).network
    assert dense.weight.abs().max().item() == pytest.approx((6 / (1600 + 16)) ** 0.5, rel=0.01)
    assert not dense.bias.any()


def test_the_network_is_the_published_one_in_a_faster_order():
    ours, pixels = state(GREY), np.random.default_rng(0).integers(0, 256, (2, *GREY), "u1")
    first, second, dense = (layer for layer in ours.network if hasattr(layer, "weight"))
    maps = torch.tensor(pixels / 255, dtype=torch.float32).movedim(3, 1)
    for convolution in (first, second):
        maps = torch.max_pool2d(convolution(maps).relu(), 2)
    plain = (dense(maps.movedim(1, 3).flatten(1)) / 3).sigmoid().detach().numpy()
    assert ours.outputs(to_vectors(pixels)) == pytest.approx(plain, abs=1e-6)


def test_the_heads_features_stand_for_a_kernel():
    features = state([2], falloff=1).features(floats([1, 0], [0.6, 0.8], [-1, 0]))
    assert features @ features[0] == pytest.approx(np.exp([0, -0.4, -2]), abs=0.04)


# Training


@pytest.mark.parametrize(("make", "on"), [(stripes, on_pixels), (blobs, on_vectors)])
def test_training_after_a_reload_equals_training_without_one(make, on):
    setup, later = on(epochs=2, batch_size=8), [make([2, 3]), make([3], seed=1)]
    first = through([make([0, 1])], setup)
    reloaded = Negotiated.restore(first.arrays(), setup)
    assert reloaded.calibration == first.calibration
    straight, resumed = (through(later, setup, one).arrays() for one in (first, reloaded))
    assert straight.keys() == resumed.keys()
    assert all(np.array_equal(straight[name], resumed[name]) for name in straight)


def test_adam_goes_on_from_task_to_task():
    start, vectors = state(GREY, epochs=1, learning_rate=1e-3), stripes([0]).items.vectors
    targets = np.tile(formulas.walsh(16)[3], (len(vectors), 1))  # one batch, in whichever order
    in_two = start.trained(vectors, targets).trained(vectors, targets)
    in_one = state(GREY, epochs=2, learning_rate=1e-3).trained(vectors, targets)
    assert in_two.outputs(vectors) == pytest.approx(in_one.outputs(vectors), abs=1e-5)


def test_training_leaves_the_last_network_and_the_global_random_state_alone():
    state, setup = torch.get_rng_state(), on_pixels(epochs=1)
    first = through([stripes([0, 1])], setup)
    before = {name: array.copy() for name, array in first.arrays().items()}
    through([stripes([2])], setup, first)
    assert all(np.array_equal(array, before[name]) for name, array in first.arrays().items())
    assert torch.equal(torch.get_rng_state(), state)


def test_negotiation_keeps_what_plain_training_forgets():
    tasks, test = [stripes([0, 1]), stripes([2, 3])], stripes([0, 1], seed=1)
    quick = {"epochs": 40, "learning_rate": 1e-3}
    assert accuracy(through(tasks, on_pixels(**quick)), test) == 1
    assert accuracy(through(tasks, on_pixels(**quick, rate=0, schedule="constant")), test) <= 0.5


@pytest.mark.parametrize(("schedule", "rate"), [("equal", 2 / 3), ("constant", 1 / 2)])
def test_only_a_task_with_a_new_class_moves_the_rate(schedule, rate):
    setup = on_vectors(rate=0.5, schedule=schedule, epochs=1)
    network = through([blobs([0]), blobs([0], seed=1), blobs([1]), blobs([0, 1])], setup)
    assert network.agreement.rate == pytest.approx(rate)


def test_more_examples_of_a_class_do_not_inflate_it():
    setup, test = on_vectors(), blobs([1], seed=9).items
    once = through([blobs([0, 1])], setup)
    again = through([blobs([1], seed) for seed in range(1, 5)], setup, once)
    assert again.scores(test)[:, 1].mean() == pytest.approx(
        once.scores(test)[:, 1].mean(), abs=0.07
    )
    assert accuracy(again, blobs([0, 1], seed=9)) == 1


@pytest.mark.parametrize("shape", [GREY, COLOUR])
def test_a_negative_has_its_pictures_levels_in_other_places(shape):
    pictures = np.random.default_rng(0).integers(0, 256, (3, *shape), "u1")
    made = to_pixels(scrambled(to_vectors(pictures), shape, seed=0), shape)
    assert np.array_equal(np.sort(made.reshape(3, -1)), np.sort(pictures.reshape(3, -1)))
    assert np.mean(made == pictures) < 0.2


def test_negatives_keep_a_lone_class_from_taking_every_picture():
    quick, others = {"epochs": 40, "learning_rate": 1e-3}, stripes([2, 4, 5])
    lone, unguarded = (through([stripes([0])], on_pixels(**quick, decoys=d)) for d in (True, False))
    assert accepted(lone, stripes([0], seed=1)).all()
    assert accepted(lone, others).mean() < 0.1 < 0.9 < accepted(unguarded, others).mean()


def test_a_single_class_has_an_unknown():
    network = through([blobs([0])], on_vectors())
    assert accepted(network, blobs([0], seed=1)).all()
    assert not accepted(network, blobs([1, 2, 3])).any()


@pytest.mark.parametrize("settings", [{"bfloat16": True}, {"codes": "one-hot"}, {"seed": 1}])
def test_other_settings_learn_too_and_differently(settings):
    usual, other = (through([blobs([0, 1, 2])], on_vectors(**one)) for one in ({}, settings))
    test = blobs([0, 1, 2], seed=1)
    assert accuracy(other, test) == 1
    assert not np.array_equal(usual.scores(test.items), other.scores(test.items))


@pytest.mark.parametrize(("make", "on"), [(stripes, on_pixels), (blobs, on_vectors)])
def test_answers_do_not_depend_on_the_batch(make, on):
    network, items = through([make([0, 1])], on(epochs=3)), make([0, 1, 2], seed=1, each=25).items
    alone = np.concatenate([network.scores(items[row : row + 1]) for row in range(len(items))])
    assert network.scores(items) == pytest.approx(alone, abs=1e-5)
    assert network.scores(items[:0]).shape == (0, 2)


@pytest.mark.parametrize(("settings", "steps"), [({}, 50), ({"epochs": 3}, 6)])
def test_a_small_task_gets_more_epochs_unless_they_are_set(settings, steps):
    done = []

    def reporter(title, total):
        assert (title, total) == ("Training", steps)
        return nullcontext(done.append)

    token = progress.reporter.set(reporter)
    try:
        through([blobs([0, 1], each=20)], on_vectors(**settings))
    finally:
        progress.reporter.reset(token)
    assert sum(done) == steps


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        (on_vectors(code_length=2), "2 codes, too few for 3 classes.*code_length=4"),
        (on_vectors(network="mnist"), "reads pictures through the encoder pixels"),
        (on_pixels(falloff=2), "falloff is the head's"),
        (on_pixels(learning_rate=1e30, epochs=2), "diverged"),
    ],
)
def test_what_cannot_be_trained_is_refused(setup, message):
    with pytest.raises(InputError, match=message):
        through([stripes([0, 1, 2])], setup)


@pytest.mark.parametrize("settings", [{"code_length": 12}, {"rate": 1}, {"network": "vgg"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=f"the setting {next(iter(settings))} cannot be"):
        Model(method="negotiated", settings=settings)


# Through a model


def test_the_loop_on_texts(path, sample):
    def answers(model, labels):
        texts = [text for text in sample.test if sample.truth[text] in labels]
        return [p.label for p in model.predict(texts)], [sample.truth[text] for text in texts]

    late, noise, unknown = sorted(
        {sample.truth[text] for text in sample.test} - {*sample.labels, None}
    )
    with Model(path, method="negotiated") as model:
        model.learn(sample.items, sample.labels)
    with Model(path) as model:
        for theme, label in ((late, late), (noise, None)):
            texts = [text for text in sample.traffic if sample.truth[text] == theme]
            model.learn(texts, [label] * len(texts))
        for labels in (sample.labels, [late]):
            assert np.mean(np.equal(*answers(model, labels))) >= 0.75
        for theme in (noise, unknown):
            assert np.mean(np.equal(answers(model, [theme])[0], None)) >= 0.75


def test_pictures_get_a_published_network(path):
    def pictures(task):
        return list(to_pixels(task.items.vectors, GREY))

    with Model(path, method="negotiated", settings={"epochs": 30, "learning_rate": 1e-3}) as model:
        task = stripes([0, 1])
        model.learn(pictures(task), task.outputs.tolist())
    with Model(path) as model:
        test = stripes([0, 1], seed=1)
        assert [p.label for p in model.predict(pictures(test))] == test.outputs.tolist()
