"""The texts, photos and models that are timed. Each is made once, when first needed."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.protocols.data import Dataset, Rows, load
from benchmarks.speed.peers import Examples
from newkind import Model

_numbers = count()


@dataclass
class Material:
    data: Path
    folder: Path

    def path(self, suffix: str = "") -> Path:
        """One that is not in use yet."""
        return self.folder / f"{next(_numbers)}{suffix}"

    def copy(self, model: Path) -> Path:
        return shutil.copyfile(model, self.path(".nk"))

    @cached_property
    def banking(self) -> Dataset:
        return load(self.data, "banking77")

    @cached_property
    def clinc(self) -> Dataset:
        return load(self.data, "clinc150")

    @cached_property
    def few(self) -> Examples:
        """Ten of each of BANKING77's classes."""
        return listed(self.banking.train.draw(10, np.random.RandomState(0))[0])

    @cached_property
    def full_model(self) -> Path:
        return self.learned(listed(self.banking.train))

    def learned(self, examples: Examples) -> Path:
        with Model(path := self.path(".nk")) as model:
            model.learn(*examples)
        return path

    def new_classes(self, size: int) -> list[Examples]:
        """Classes of CLINC150 that are not about banking."""
        names = ["weather", "recipe", "play_music", "alarm", "traffic"]
        return [listed(self.clinc.train.of([name])[:size]) for name in names]

    def photos(
        self, amount: int, size: tuple[int, int], parts: Sequence[int] = (0, 1)
    ) -> list[Path]:
        """Crops of scikit-learn's two sample photos. Each third of a photo is a class's folder."""
        from sklearn.datasets import load_sample_images

        thirds = [np.array_split(photo, 3, axis=1) for photo in load_sample_images().images]
        folder, paths = self.path(), []
        for number, part in zip(range(amount), cycle(parts)):
            paths.append(folder / f"part_{part}" / f"{number}.jpg")
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            crop = thirds[part % 2][part // 2][number // 20 :, number % 20 :]
            Image.fromarray(crop).resize(size).save(paths[-1], quality=90)
        return paths


def listed(rows: Rows) -> Examples:
    return rows.items.tolist(), rows.labels.tolist()
