"""newkind against its peers, as ratios from one run on the same cores, weights and items."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmarks.speed import ceiling, ours, serving
from benchmarks.speed.load import CLIENTS
from benchmarks.speed.material import Material, listed
from benchmarks.speed.remote import Peers
from benchmarks.speed.report import duration, head, line, rounded
from benchmarks.speed.rounds import Job, Round, launches, race
from newkind import Model, encoders, formats

ADAPTIVE_PATHS = ("PyTorch", "ONNX", "ONNX int8")


class Rival(NamedTuple):
    name: str
    job: Job
    target: float | None = None


@dataclass
class Ratios:
    material: Material
    peers: Peers
    without: Sequence[str] = ()

    def run(self, rows: Sequence[str]) -> None:
        head("Job", "Peer", "newkind", "The peer", "Ratio", "Target")
        for row in rows:
            getattr(self, row)()

    def file(self) -> None:
        (texts, labels), few = listed(self.material.banking.test), self.material.few
        formats.write_examples(source := self.material.path(".csv"), texts, labels)
        self._compare(
            f"Predict {len(texts):,} short texts",
            ours.predict_file(self.material, source),
            Rival("SetFit", self.peers.job("set_fit.predict", few, texts), 3),
            Rival("fastembed", self.peers.job("fast_embed.predict", texts), 2),
            *self._adaptive("predict", ADAPTIVE_PATHS[1:], few, texts, target=2),
        )

    def one(self) -> None:
        texts = self.material.banking.test.items[::20].tolist()
        self._compare(
            "Predict one text",
            ours.predict_one(self.material, texts),
            Rival("sentence-transformers", self.peers.job("sbert.predict_one", texts), 4),
            Rival("fastembed", self.peers.job("fast_embed.predict_one", texts), 2),
        )

    def start(self) -> None:
        text = "where is my card"
        self._compare(
            "Process start to first answer",
            launches(sys.executable, "-m", "newkind", "predict", self.material.full_model, text),
            Rival("sentence-transformers", self.peers.job("sbert.start", text), 6),
            Rival("fastembed", self.peers.job("fast_embed.start", text)),
        )

    def learn(self) -> None:
        few, test = self.material.few, listed(self.material.banking.test[::4])
        self._compare(
            "Learn BANKING77, ten a class",
            ours.learn(self.material, few, test),
            Rival("SetFit, 150 steps", self.peers.job("set_fit.learn", few, test), 80),
            *self._adaptive("learn", ADAPTIVE_PATHS[:2], few, test, target=5),
        )

    def add(self) -> None:
        few, classes = self.material.few, self.material.new_classes(10)
        self._compare(
            "Add a class of ten to that",
            ours.add(Model(self.material.learned(few)), classes),
            *self._adaptive("add", ADAPTIVE_PATHS, few, classes, target=10),
        )

    def grow(self) -> None:
        data, classes = self.material.banking, self.material.new_classes(20)
        (texts, labels), (new_texts, new_labels) = listed(data.train), classes[0]
        again = ours.learn(
            self.material, (texts + new_texts, labels + new_labels), listed(data.test[::4])
        )
        self._compare(
            "Add a class of 20 to all of BANKING77",
            ours.add(Model(self.material.copy(self.material.full_model)), classes),
            Rival("newkind, learning it all again", again, 20),
        )

    def discover(self) -> None:
        texts = self.material.clinc.train.of(self.material.clinc.train.classes).items.tolist()

        def topics() -> Job:
            np.save(
                file := self.material.path(".npy"), encoders.load(encoders.ENGLISH).encode(texts)
            )
            yield from self.peers.job("topics.discover", texts, file)

        self._compare(
            f"Discover in {len(texts):,} vectors",
            ours.discover(self.material, texts),
            Rival("BERTopic, compiled", topics(), 2),
        )

    def photos(self) -> None:
        for size in ((640, 427), (4000, 3000)):
            paths = self.material.photos(24, size)
            peer = self.peers.job("pytorch.embed", encoders.PICTURES, paths)
            self._compare(
                "Embed {} photos of {} x {}".format(len(paths), *size),
                ours.predict_photos(paths),
                Rival("DINOv2-small in PyTorch", peer, 2),
            )

    def serve(self) -> None:
        peer = self.peers.python if self._wanted("FastAPI around SetFit") else None
        found = serving.measure(self.material, peer)
        for job, load, target in (("", found.ours, 4), (", accepting", found.accepting, None)):
            cells: list[object] = []
            if peer:
                ratio, sooner = load.rate / found.theirs.rate, load.slow < found.theirs.slow
                cells = [found.theirs, *_verdict(ratio, target, otherwise_met=sooner)]
            line(f"Serve {CLIENTS} clients{job}", "FastAPI around SetFit", load, *cells)

    def ceiling(self) -> None:
        texts = self.material.banking.test.items.tolist()
        self._compare(
            "Encode, against bare int8 products",
            ceiling.encode(texts),
            Rival("ONNX Runtime", ceiling.multiply(768, 400)),
            Rival("oneDNN in PyTorch", self.peers.job("pytorch.multiply", 2048, 20)),
            shown=lambda seconds: f"{rounded(1e-9 / seconds)} GOP/s",
        )

    def _adaptive(
        self, function: str, paths: Sequence[str], *arguments: object, target: float
    ) -> list[Rival]:
        jobs = {path: self.peers.job(f"adaptive.{function}", path, *arguments) for path in paths}
        return [Rival(f"adaptive-classifier, {path}", job, target) for path, job in jobs.items()]

    def _wanted(self, peer: str) -> bool:
        return not any(name.casefold() in peer.casefold() for name in self.without)

    def _compare(
        self, title: str, job: Job, *rivals: Rival, shown: Callable[[float], str] = duration
    ) -> None:
        def cell(taken: Round) -> str:
            return shown(taken.seconds) + (f" ({taken.note})" if taken.note else "")

        wanted = [rival for rival in rivals if self._wanted(rival.name)]
        mine, *others = race([job, *(rival.job for rival in wanted)])
        if not wanted:
            line(title, "", cell(mine))
        for rival, theirs in zip(wanted, others, strict=True):
            verdict = _verdict(theirs.seconds / mine.seconds, rival.target)
            line(title, rival.name, cell(mine), cell(theirs), *verdict)


ROWS = ("file", "one", "start", "learn", "add", "grow", "discover", "photos", "serve", "ceiling")


def _verdict(ratio: float, target: float | None, *, otherwise_met: bool = True) -> tuple[str, str]:
    if target is None:
        return rounded(ratio), ""
    return rounded(ratio), f"{target}{'' if ratio >= target and otherwise_met else ', missed'}"
