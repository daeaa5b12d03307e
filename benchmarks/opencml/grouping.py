"""BIRCH against k-means and the default grouping."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import homogeneity_completeness_v_measure

from benchmarks.opencml import published
from benchmarks.opencml.study import Lines, Study
from benchmarks.protocols.data import Rows
from newkind import Model, encoders
from newkind.arrays import unit
from newkind.results import Proposal

ROWS_A_CLASS = 100
TITLES = ("homogeneity", "completeness", "V-measure")


def grouping(study: Study) -> Lines:
    """Grouping the rows of 2, 3 and 4 classes. Only k-means is told how many there are."""
    for place, count in enumerate((2, 3, 4)):
        if quoted := published.V_MEASURE.get(study.data.name):
            yield {"classes": count, "grouping": "published"}, {"V-measure": quoted[place]}
        rows = pool_of(study, count)
        vectors = encoders.load(study.encoder).encode(list(rows.items))
        found = {"k-means": KMeans(count, n_init=10, random_state=0).fit_predict(vectors)}
        for name in ("birch", "ward"):
            found[name] = _groups(proposals_for(study, rows, grouping=name), rows, vectors)
        for name, groups in found.items():
            measures = 100 * np.array(homogeneity_completeness_v_measure(rows.labels, groups))
            figures = dict(zip(TITLES, measures, strict=True)) | {"groups": len(set(groups))}
            yield {"classes": count, "grouping": name}, figures


def pool_of(study: Study, count: int) -> Rows:
    """Test rows of so many classes, up to a hundred of each."""
    rows = study.data.test.of(study.data.known(1, study.seed)[:count])
    return rows.draw(ROWS_A_CLASS, np.random.RandomState(study.seed))[0]


def proposals_for(study: Study, rows: Rows, **choices: str) -> list[Proposal]:
    with Model(encoder=study.encoder) as model:
        model.collect(rows.items)
        return model.discover(**choices)


def _groups(proposals: list[Proposal], rows: Rows, vectors: np.ndarray) -> np.ndarray:
    """Each row's proposal or, for a row that none holds, the nearest."""
    if not proposals:
        return np.zeros(len(rows), int)
    held = np.array([np.isin(rows.items, proposal.items) for proposal in proposals])
    return np.where(
        held.any(axis=0), held.argmax(axis=0), (unit(held @ vectors) @ vectors.T).argmax(axis=0)
    )
