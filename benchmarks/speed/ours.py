"""newkind's side of each comparison. Every model is a file, so each change includes its write."""

from pathlib import Path

from benchmarks.speed.material import Material
from benchmarks.speed.peers import Examples
from benchmarks.speed.rounds import Job, Round, accuracy, clocked, one_by_one, repeated
from newkind import Model, formats

ROWS_A_BATCH = 8192


def predict_file(material: Material, source: Path) -> Job:
    """From one CSV file to another."""
    model, target = Model(material.full_model), material.path(".csv")
    model.predict(["a first text"])

    def work() -> None:
        with (
            formats.open_table(source) as table,
            formats.write_table(target, [*table.columns, "predicted"]) as writer,
        ):
            for rows in table.batches(ROWS_A_BATCH):
                pairs = zip(rows, model.predict([row["text"] for row in rows]), strict=True)
                writer.write([row | {"predicted": answer.label} for row, answer in pairs])

    while True:
        yield Round(clocked(work))


def predict_one(material: Material, texts: list[str]) -> Job:
    model = Model(material.full_model)
    return one_by_one(lambda text: model.predict([text]), texts)


def learn(material: Material, examples: Examples, test: Examples) -> Job:
    Model().learn(*material.new_classes(10)[0])  # loads the encoder, as the peers have
    while True:
        with Model(material.path(".nk")) as model:
            seconds = clocked(_learn_and_answer, model, examples)
            yield Round(seconds, accuracy([one.best for one in model.predict(test[0])], test[1]))


def add(model: Model, classes: list[Examples]) -> Job:
    """One class after another, to a model that has just been opened."""
    model.predict(["a first text"])
    times: list[float] = []
    for examples in classes:
        times.append(clocked(_learn_and_answer, model, examples))
        yield Round(times[-1], f"slowest {max(times):.2f} s")


def discover(material: Material, texts: list[str]) -> Job:
    """From the stored pool to stored, named proposals. The first call imports, so is only noted."""
    with Model(material.path(".nk")) as model:
        model.collect(texts)
        first = clocked(model.discover)
        while True:
            seconds = clocked(model.discover)
            yield Round(seconds, f"{len(model.proposals)} groups; first call {first:.1f} s")


def predict_photos(paths: list[Path]) -> Job:
    model = Model()
    model.learn(paths[:4], [path.parent.name for path in paths[:4]])
    return repeated(model.predict, paths)


def _learn_and_answer(model: Model, examples: Examples) -> None:
    model.learn(*examples)
    model.predict(examples[0][:1])
