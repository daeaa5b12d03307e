"""An evaluation as one HTML file, with its plots drawn in SVG."""

import base64
from pathlib import Path

import jinja2
import numpy as np

from newkind.errors import NewkindError
from newkind.evaluation.figures import headlines
from newkind.evaluation.metrics import Evaluation, Outcome, reliability

SCORE_BINS = np.linspace(0, 1.2, 31)
MOST_ROWS = 500


def render(evaluation: Evaluation) -> str:
    known = [one for one in evaluation.outcomes if one.truth is not None]
    unknown = [one for one in evaluation.outcomes if one.truth is None]
    shares = {}
    for kind, outcomes in (("known", known), ("unknown", unknown)):
        if outcomes:
            scores = np.clip([one.prediction.score for one in outcomes], *SCORE_BINS[[0, -1]])
            shares[kind] = np.histogram(scores, SCORE_BINS)[0] / len(outcomes)
    tallest = max(bars.max() for bars in shares.values())

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = Path(__file__).with_name("report.html").read_text("utf-8")
    return environment.from_string(template).render(
        evaluation=evaluation,
        headlines=headlines(evaluation),
        histograms={kind: (bars / tallest).tolist() for kind, bars in shares.items()},
        top_score=SCORE_BINS[-1],
        reliability=reliability(known),
        most_rows=MOST_ROWS,
        thumbnail=_thumbnail,
    )


def _thumbnail(outcome: Outcome) -> str | None:
    """In Base64. A picture that has gone since the evaluation is shown by its name alone."""
    try:
        return base64.b64encode(outcome.thumbnail()).decode() if outcome.thumbnail else None
    except NewkindError:
        return None
