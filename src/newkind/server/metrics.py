"""What Prometheus can ask for."""

from collections.abc import Sequence

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from newkind.model import Model
from newkind.results import Prediction

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
ITEMS = (1, 2, 4, 8, 16, 32, 64, 256, 1024)
CONFIDENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)


class Metrics:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self._requests = Counter("newkind_requests", "Requests.", ["route", "status"], registry=own)
        self._seconds = Histogram(
            "newkind_request_seconds", "Time to reply.", ["route"], buckets=SECONDS, registry=own
        )
        self._batches = Histogram(
            "newkind_batch_items", "Items predicted together.", buckets=ITEMS, registry=own
        )
        predictions = Counter("newkind_predictions", "Items predicted.", ["answer"], registry=own)
        self._known, self._unknown = predictions.labels("known"), predictions.labels("unknown")
        self._classes = Counter(
            "newkind_class_predictions", "Items given each class.", ["class"], registry=own
        )
        self._counted: set[str] = set()
        confidence = Histogram(
            "newkind_confidence",
            "Of the best class.",
            ["answer"],
            buckets=CONFIDENCES,
            registry=own,
        )
        self._confidence = {True: confidence.labels("unknown"), False: confidence.labels("known")}
        self.waiting = Gauge("newkind_pool_waiting_items", "Not yet in the file.", registry=own)
        self.lost = Counter("newkind_pool_lost_items", "Could not be pooled.", registry=own)
        self.without_entities = Counter(
            "newkind_entity_failures", "Replies to Rasa that lack their entities.", registry=own
        )

        pool = Gauge("newkind_pool_items", "Items in the pool.", ["answer"], registry=own)
        pool.labels("known").set_function(lambda: model.pool.count(unknown=False))
        pool.labels("unknown").set_function(lambda: model.pool.count(unknown=True))
        Gauge("newkind_classes", "Classes.", registry=own).set_function(lambda: len(model.classes))

    def request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def batch(self, predictions: Sequence[Prediction]) -> None:
        unknown = sum(one.label is None for one in predictions)
        self._batches.observe(len(predictions))
        self._unknown.inc(unknown)
        self._known.inc(len(predictions) - unknown)
        for one in predictions:
            self._confidence[one.label is None].observe(one.confidence)
            if one.label is not None:
                self._classes.labels(name := str(one.label)).inc()
                self._counted.add(name)

    def text(self) -> bytes:
        # The name of a class that was forgotten or erased must not live on here.
        for name in self._counted.copy() - set(map(str, self._model.classes)):
            self._counted.discard(name)
            self._classes.remove(name)
        return generate_latest(self._registry)
