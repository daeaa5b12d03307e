"""What a model's calls return."""

from newkind.results.changes import Change, Effect, Hurt, Promise, Shortfall
from newkind.results.contents import (
    Check,
    ClassTraffic,
    Example,
    Island,
    PooledItem,
    Proposal,
    Question,
)
from newkind.results.predictions import RANKED_IN_JSON, Explanation, FieldEffect, Prediction, finite

__all__ = [
    "RANKED_IN_JSON",
    "Change",
    "Check",
    "ClassTraffic",
    "Effect",
    "Example",
    "Explanation",
    "FieldEffect",
    "Hurt",
    "Island",
    "PooledItem",
    "Prediction",
    "Promise",
    "Proposal",
    "Question",
    "Shortfall",
    "finite",
]
