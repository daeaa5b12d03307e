"""Build an int8 ONNX graph of DINOv2 straight from its weights, without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper
from PIL import Image

from newkind.arrays import Floats
from newkind.encoders.graph import CONTRIB, Graph

# ImageNet's, on a scale of 0 to 255.
MEAN = np.array([123.675, 116.28, 103.53], np.float32)
DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)


def dinov2(weights: Mapping[str, Floats], config: Mapping[str, Any], side: int) -> bytes:
    """The graph from one picture's pixels (1, side, side, 3) to its class token (1, width)."""
    graph = Graph()

    def normalise(rows: str, norm: str) -> str:
        gain, shift = weights[f"{norm}.weight"], weights[f"{norm}.bias"]
        return graph.op("LayerNormalization", rows, gain, shift, epsilon=config["layer_norm_eps"])

    def residual(rows: str, skip: str, dense: str, scale: str) -> str:
        gain = weights[f"{scale}.lambda1"]
        [product] = graph.products(rows, weights[f"{dense}.weight"] * gain[:, None])
        return graph.op("Add", graph.op("Add", product, weights[f"{dense}.bias"] * gain), skip)

    def class_token(rows: str) -> str:
        return graph.op("Slice", rows, np.array([0]), np.array([1]), np.array([1]))

    hidden = _tokens(graph, weights, side)
    for number in range(layers := config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.attention.{part}" for part in ("query", "key", "value")]
        attended = graph.op(
            "MultiHeadAttention",
            *graph.products(
                normalise(hidden, f"{layer}.norm1"), *(weights[f"{part}.weight"] for part in parts)
            ),
            np.concatenate([weights[f"{part}.bias"] for part in parts]),
            num_heads=config["num_attention_heads"],
            domain=CONTRIB,
        )
        if number == layers - 1:  # nothing reads the other tokens again
            attended, hidden = class_token(attended), class_token(hidden)
        hidden = residual(
            attended, hidden, f"{layer}.attention.output.dense", f"{layer}.layer_scale1"
        )
        [wide] = graph.products(
            normalise(hidden, f"{layer}.norm2"), weights[f"{layer}.mlp.fc1.weight"]
        )
        wide = graph.op("BiasGelu", wide, weights[f"{layer}.mlp.fc1.bias"], domain=CONTRIB)
        hidden = residual(wide, hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2")

    source = helper.make_tensor_value_info("pixels", TensorProto.UINT8, [1, side, side, 3])
    return graph.serialise(source, graph.op("Flatten", normalise(hidden, "layernorm")))


def _tokens(graph: Graph, weights: Mapping[str, Floats], side: int) -> str:
    """The class token, then one for each patch, each with its place added."""
    filters = weights["embeddings.patch_embeddings.projection.weight"]
    bias = weights["embeddings.patch_embeddings.projection.bias"]
    width, _, patch, _ = filters.shape
    grid = side // patch

    pixels = graph.op("Cast", "pixels", to=TensorProto.FLOAT)
    pixels = graph.op("Div", graph.op("Sub", pixels, MEAN), DEVIATION)
    patches = graph.op("Reshape", pixels, np.array([grid, patch, grid, patch * 3]))
    patches = graph.op("Transpose", patches, perm=[0, 2, 1, 3])
    patches = graph.op("Reshape", patches, np.array([1, grid * grid, -1]))
    tokens = graph.op("MatMul", patches, filters.transpose(2, 3, 1, 0).reshape(-1, width))

    places = weights["embeddings.position_embeddings"][0]
    tokens = graph.op("Add", tokens, resampled(places[1:], grid) + bias)
    return graph.op("Concat", weights["embeddings.cls_token"] + places[0], tokens, axis=1)


def resampled(places: Floats, grid: int) -> Floats:
    """The embeddings of a square grid of places, for a grid of another size."""
    trained = round(len(places) ** 0.5)
    planes = places.T.reshape(-1, trained, trained)
    resized = [
        np.asarray(Image.fromarray(plane).resize((grid, grid), Image.Resampling.BICUBIC))
        for plane in planes
    ]
    return np.stack(resized, axis=-1).reshape(grid * grid, -1)
