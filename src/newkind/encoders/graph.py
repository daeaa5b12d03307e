"""Build an int8 ONNX graph of a BERT encoder straight from its weights, without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from newkind.arrays import Floats

Operand = str | NDArray[Any] | np.generic

# AVX2 adds pairs of 8-bit products in 16 bits, which overflows unless weights keep to 7.
WEIGHT_LEVELS = 63
ACTIVATION_LEVELS = 127
CONTRIB = "com.microsoft"


class Graph:
    """Nodes and constants under construction. A value is known by its name."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        inputs = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def products(self, rows: str, *weights: Floats) -> list[str]:
        """`rows @ weight.T` in int8 for each weight.

        Each row is scaled by its own peak. Stock quantisation scales by the batch's peak,
        which makes an item's vector depend on its batch-mates.
        """
        peak = self.op("ReduceMax", self.op("Abs", rows), axes=[-1])
        peak = self.op("Max", peak, np.float32(1e-12))
        step = self.op("Div", peak, np.float32(ACTIVATION_LEVELS))
        scaled = self.op("Mul", rows, self.op("Reciprocal", step))
        levels = self.op("QuantizeLinear", scaled, np.float32(1), np.uint8(128))
        results = []
        for weight in weights:
            weight_step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / WEIGHT_LEVELS
            weight_levels = np.round(weight.T / weight_step).astype(np.int8)
            product = self.op(
                "MatMulIntegerToFloat",
                *(levels, weight_levels, np.float32(1), weight_step, np.uint8(128)),
                domain=CONTRIB,
            )
            results.append(self.op("Mul", product, step))
        return results

    def serialise(self, source: onnx.ValueInfoProto, result: str) -> bytes:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", [source], [output], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(operand), name))
        return name


def bert(weights: Mapping[str, Floats], config: Mapping[str, Any]) -> bytes:
    """The graph from word embeddings (texts, tokens, width) to the last layer's output.

    All texts of a batch have the same number of tokens, so there is no padding and no mask.
    """
    graph = Graph()
    epsilon = config["layer_norm_eps"]

    def add_and_normalise(rows: str, other: str, norm: str, *bias: Floats) -> str:
        gain, shift = weights[f"{norm}.LayerNorm.weight"], weights[f"{norm}.LayerNorm.bias"]
        # The fused SkipLayerNormalization is several times slower than these on a CPU.
        for term in bias:
            rows = graph.op("Add", rows, term)
        rows = graph.op("Add", rows, other)
        return graph.op("LayerNormalization", rows, gain, shift, epsilon=epsilon)

    def residual(rows: str, skip: str, block: str) -> str:
        [product] = graph.products(rows, weights[f"{block}.dense.weight"])
        return add_and_normalise(product, skip, block, weights[f"{block}.dense.bias"])

    places = weights["embeddings.position_embeddings.weight"]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    length = graph.op("Shape", "words", start=1, end=2)
    used_places = graph.op("Slice", places, np.array([0]), length)
    words = graph.op("Cast", "words", to=TensorProto.FLOAT)
    hidden = add_and_normalise(words, used_places, "embeddings")

    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = graph.op(
            "MultiHeadAttention",
            *graph.products(hidden, *(weights[f"{part}.weight"] for part in parts)),
            np.concatenate([weights[f"{part}.bias"] for part in parts]),
            num_heads=config["num_attention_heads"],
            domain=CONTRIB,
        )
        hidden = residual(attended, hidden, f"{layer}.attention.output")
        [wide] = graph.products(hidden, weights[f"{layer}.intermediate.dense.weight"])
        wide = graph.op(
            "BiasGelu", wide, weights[f"{layer}.intermediate.dense.bias"], domain=CONTRIB
        )
        hidden = residual(wide, hidden, f"{layer}.output")

    shape = ["texts", "tokens", config["hidden_size"]]
    source = helper.make_tensor_value_info("words", TensorProto.FLOAT16, shape)
    return graph.serialise(source, hidden)
