"""The encoders on a PyTorch device against int8: python -m benchmarks.devices --data FOLDER"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks import pictures
from benchmarks.protocols.data import Rows, load
from newkind import Model, encoders
from newkind.items import checking


def compare(name: str, encoder: str, examples: Rows, asked: Rows, device: str) -> str:
    """One model, learned in int8, answers the same items on both."""
    model = Model(encoder=encoder)
    model.learn(examples.items, examples.labels)
    items = checking.as_items(asked.items)
    vectors, answers, rates = [], [], []
    for where in (None, device):
        replica = model.replica(device=where)
        replica.predict(items[:8])
        begun = time.perf_counter()
        answers.append(replica.predict(items))
        rates.append(len(items) / (time.perf_counter() - begun))
        vectors.append(encoders.load(encoder, device=where).encode(items))
    cosines = (vectors[0] * vectors[1]).sum(axis=1)
    same = np.mean([one.label == two.label for one, two in zip(*answers, strict=True)])
    right = [np.mean([one.best for one in some] == asked.labels) for some in answers]
    return (
        f"| {name} | {len(items):,} | {cosines.mean():.4f} | {cosines.min():.4f} | {same:.1%} "
        f"| {right[0]:.1%} | {right[1]:.1%} | {rates[1] / rates[0]:.2f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has text/ and image/")
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    random = np.random.RandomState(0)
    print(
        "| set | items | mean cosine | least | same label | int8 accuracy | device's | speed-up |"
    )
    for name, encoder, read, folder, count in [
        ("banking77", encoders.ENGLISH, load, "text", 13),
        ("cifar10", encoders.PICTURES, pictures.load, "image", 20),
    ]:
        examples, rest = read(arguments.data / folder, name).train.draw(10, random)
        asked, _ = rest.draw(count, random)
        asked = asked[random.permutation(len(asked))]
        print(compare(name, encoder, examples, asked, arguments.device), flush=True)
