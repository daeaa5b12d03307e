"""The int8 graph against DINOv2 written out plainly, on the real weights."""

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from sklearn.datasets import load_sample_image

from newkind import encoders
from newkind.encoders.pictures.on_onnx import square
from newkind.items import checking


def plain_dinov2(weights, pixels):
    def dense(rows, name):
        return (
            rows @ weights[f"{name}.weight"].reshape(-1, rows.shape[1]).T + weights[f"{name}.bias"]
        )

    def norm(rows, name):
        rows = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + 1e-6)
        return rows * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    pixels = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    patches = pixels.reshape(16, 14, 16, 14, 3).transpose(0, 2, 4, 1, 3).reshape(256, -1)
    first, *places = weights["embeddings.position_embeddings"][0]
    planes = np.reshape(places, (37, 37, -1)).transpose(2, 0, 1)
    places = np.array([Image.fromarray(plane).resize((16, 16)) for plane in planes])
    rows = dense(patches, "embeddings.patch_embeddings.projection") + places.reshape(-1, 256).T
    rows = np.vstack([weights["embeddings.cls_token"][0] + first, rows])
    for layer in (f"encoder.layer.{number}" for number in range(12)):
        query, key, value = (
            dense(norm(rows, f"{layer}.norm1"), f"{layer}.attention.attention.{part}")
            .reshape(257, 6, 64)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = np.hstack(softmax(query @ key.swapaxes(1, 2) / 8, axis=-1) @ value)
        gain = weights[f"{layer}.layer_scale1.lambda1"]
        rows += gain * dense(mixed, f"{layer}.attention.output.dense")
        wide = dense(norm(rows, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        gain = weights[f"{layer}.layer_scale2.lambda1"]
        rows += gain * dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.mlp.fc2")
    vector = norm(rows, "layernorm")[0]
    return vector / np.linalg.norm(vector)


def test_the_int8_graph_is_dinov2_and_a_vector_stands_alone():
    encoder = encoders.load(encoders.PICTURES)
    file = hf_hub_download(
        encoders.PICTURES, "model.safetensors", revision=encoder.identity.revision
    )
    photos = checking.as_items([load_sample_image(name) for name in ("china.jpg", "flower.jpg")])
    vectors = encoder.encode(photos)
    expected = plain_dinov2(load_file(file), square(photos[0], 224)[0])
    assert vectors[0] @ expected == pytest.approx(1, abs=0.03)
    assert np.array_equal(encoder.encode(photos[1:]), vectors[1:])
