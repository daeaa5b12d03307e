"""What is measured: newkind through its public interface, and what users assemble by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from newkind import Model, encoders
from newkind.encoders.text.language import foreign_language


@cache
class Remembering:
    """An encoder that reads each text once. It changes no vector, since each stands alone."""

    def __init__(self, name: str) -> None:
        self._encoder, self._vectors = encoders.load(name), {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if new := list(dict.fromkeys(text for text in texts if text not in self._vectors)):
            self._vectors.update(zip(new, self._encoder.encode(new), strict=True))
        return np.stack([self._vectors[text] for text in texts])


def default_encoder(texts: Sequence[str]) -> str:
    return encoders.MULTILINGUAL if foreign_language(texts) else encoders.ENGLISH


def newkind(encoder: str) -> Model:
    return Model(encoder=Remembering(encoder))


@dataclass(frozen=True)
class Answer:
    label: str | None
    best: str
    confidence: float


@dataclass
class Cluster:
    id: int
    name: str
    items: list[str]
    new: bool = True


class HandBuilt:
    """Logistic regression, a threshold that rejects a tenth of cross-validated known items, and
    UMAP with HDBSCAN as BERTopic sets them. It has as much of Model's interface as is needed."""

    def __init__(self, encoder: str) -> None:
        self._encode = Remembering(encoder)
        self._items, self._labels, self._pool, self._clusters = [], [], [], {}
        self._fitted = None

    @property
    def classes(self) -> list[str]:
        return sorted(set(self._labels))

    def learn(self, items: Sequence[str], labels: Sequence[str]) -> None:
        self._items += list(items)
        self._labels += list(labels)
        self._fitted = None

    def predict(self, items: Sequence[str]) -> list[Answer]:
        if not self._items:
            return [Answer(None, "", 0)] * len(items)
        classifier, threshold = self._fitted = self._fitted or self._fit()
        chances = classifier.predict_proba(self._encode(items))
        names = classifier.classes_[chances.argmax(axis=1)].tolist()
        return [
            Answer(name if chance >= threshold else None, name, chance)
            for name, chance in zip(names, chances.max(axis=1), strict=True)
        ]

    def collect(self, items: Sequence[str]) -> None:
        answers = zip(items, self.predict(items), strict=True)
        self._pool += [item for item, answer in answers if answer.label is None]

    def discover(self) -> list[Cluster]:
        from hdbscan import HDBSCAN
        from umap import UMAP

        vectors = self._encode(self._pool)
        points = UMAP(15, 5, metric="cosine", min_dist=0, random_state=0, n_jobs=1).fit_transform(
            vectors
        )
        groups = HDBSCAN(min_cluster_size=10).fit_predict(points)
        self._clusters = {}
        for group in range(groups.max() + 1):
            rows = np.flatnonzero(groups == group)
            rows = rows[np.argsort(-vectors[rows] @ vectors[rows].mean(axis=0))]
            self._clusters[group] = Cluster(group, f"topic {group}", [self._pool[r] for r in rows])
        return sorted(self._clusters.values(), key=lambda cluster: -len(cluster.items))

    @property
    def proposals(self) -> "HandBuilt":
        return self

    def rename(self, cluster: int, name: str) -> None:
        self._clusters[cluster].name = name

    def accept(self, ids: Sequence[int]) -> None:
        for cluster in map(self._clusters.pop, ids):
            self.learn(cluster.items, [cluster.name] * len(cluster.items))
            taken = set(cluster.items)
            self._pool = [item for item in self._pool if item not in taken]

    def _fit(self) -> tuple[object, float]:
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import cross_val_predict

        vectors, classifier = self._encode(self._items), LogisticRegression(C=100, max_iter=300)
        chances = cross_val_predict(classifier, vectors, self._labels, cv=3, method="predict_proba")
        return classifier.fit(vectors, self._labels), np.quantile(chances.max(axis=1), 0.1)


SYSTEMS = {"newkind": newkind, "hand-built": HandBuilt}
