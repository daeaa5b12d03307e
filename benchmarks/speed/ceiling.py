"""The encoder's arithmetic, against this CPU's rate on int8 matrix products and nothing else."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

from benchmarks.speed.rounds import Job, Round, clocked, repeated
from newkind import encoders


def encode(texts: list[str]) -> Job:
    """Seconds for one operation of the weight products, though all else is on the clock too."""
    config = json.loads(Path(hf_hub_download(encoders.ENGLISH, "config.json")).read_text())
    width, wide = config["hidden_size"], config["intermediate_size"]
    weights = config["num_hidden_layers"] * (4 * width**2 + 2 * width * wide)
    tokenizer = Tokenizer.from_file(hf_hub_download(encoders.ENGLISH, "tokenizer.json"))
    tokenizer.no_padding()
    tokens = sum(len(text.ids) for text in tokenizer.encode_batch(texts))
    for seconds, _ in repeated(encoders.load(encoders.ENGLISH).encode, texts):
        yield Round(seconds / (2 * weights * tokens), f"{len(texts) / seconds:,.0f} texts a second")


def multiply(side: int, times: int) -> Job:
    """Seconds for one operation in ONNX Runtime, with one stream on each core."""
    random = np.random.default_rng(0)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", TensorProto.UINT8, [side, side])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [side, side])],
        [numpy_helper.from_array(random.integers(-63, 64, (side, side), np.int8), "right")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {"left": random.integers(256, size=(side, side), dtype=np.uint8)}

    def product(_: int) -> None:
        session.run(None, feed)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        while True:
            seconds = clocked(lambda: list(threads.map(product, range(times))))
            yield Round(seconds / (times * 2 * side**3))
