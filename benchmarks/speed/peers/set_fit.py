"""SetFit. As a program, it serves behind FastAPI: EXAMPLES.json PORT."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from benchmarks.speed.peers import ENCODER, Examples
from benchmarks.speed.rounds import Job, Round, accuracy, clocked, repeated


def predict(examples: Examples, texts: list[str]) -> Job:
    return repeated(_with_head(examples).predict, texts)


def learn(examples: Examples, test: Examples) -> Job:
    rows = Dataset.from_dict(dict(zip(("text", "label"), examples, strict=True)))
    while True:
        model = SetFitModel.from_pretrained(ENCODER)
        with TemporaryDirectory() as folder:
            settings = TrainingArguments(folder, batch_size=16, max_steps=150, save_strategy="no")
            seconds = clocked(Trainer(model=model, args=settings, train_dataset=rows).train)
        yield Round(seconds, accuracy(list(model.predict(test[0])), test[1]))


def serve(examples: Examples, port: int) -> None:
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel

    model, app = _with_head(examples), FastAPI()

    class Items(BaseModel):
        items: list[str]

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.post("/v1/predict")
    def answer(body: Items) -> dict[str, list[dict[str, str]]]:
        return {"predictions": [{"label": str(label)} for label in model.predict(body.items)]}

    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")


def _with_head(examples: Examples) -> SetFitModel:
    """Fine-tuning the body would change its weights, but not its speed."""
    model = SetFitModel.from_pretrained(ENCODER)
    model.fit(*examples, num_epochs=1)
    return model


if __name__ == "__main__":
    serve(json.loads(Path(sys.argv[1]).read_text("utf-8")), int(sys.argv[2]))
