"""PyTorch: DINOv2 as its model card shows it, and oneDNN's int8 matrix product."""

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

from benchmarks.speed.rounds import Job, Round, clocked, repeated

PICTURES_A_BATCH = 8


def embed(name: str, paths: list[str]) -> Job:
    processor, model = AutoImageProcessor.from_pretrained(name), AutoModel.from_pretrained(name)

    @torch.inference_mode()
    def encode(some: list[str]) -> None:
        for start in range(0, len(some), PICTURES_A_BATCH):
            images = [Image.open(path) for path in some[start : start + PICTURES_A_BATCH]]
            model(**processor(images=images, return_tensors="pt"))

    return repeated(encode, paths)


def multiply(side: int, times: int) -> Job:
    """Seconds for one operation, of which a multiply-add is two."""
    left, right = torch.randint(-63, 64, (2, side, side), dtype=torch.int8)
    product = torch._int_mm(left, right)
    while True:
        seconds = clocked(lambda: [torch._int_mm(left, right, out=product) for _ in range(times)])
        yield Round(seconds / (times * 2 * side**3))
