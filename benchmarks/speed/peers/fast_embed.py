"""fastembed, which only encodes. As a program, it starts and encodes one text."""

import sys
from functools import cache

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from benchmarks.speed.rounds import Job, launches, one_by_one, repeated

ONNX_COPY = "Xenova/all-MiniLM-L6-v2"

TextEmbedding.add_custom_model(
    ONNX_COPY, PoolingType.MEAN, True, ModelSource(hf=ONNX_COPY), 384, "onnx/model.onnx"
)


def predict(texts: list[str]) -> Job:
    return repeated(lambda some: list(_model().embed(some)), texts)


def predict_one(texts: list[str]) -> Job:
    return one_by_one(lambda text: list(_model().embed([text])), texts)


def start(text: str) -> Job:
    _model()  # downloads it
    return launches(sys.executable, "-m", __name__, text)


@cache
def _model() -> TextEmbedding:
    return TextEmbedding(ONNX_COPY)


if __name__ == "__main__":
    list(TextEmbedding(ONNX_COPY, local_files_only=True).embed([sys.argv[1]]))
