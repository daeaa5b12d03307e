import pandas as pd
import polars as pl
import pytest

from newkind.items import checking
from newkind.items.labels import EMPTY, styled_like, typed


@pytest.mark.parametrize(
    "column", [pl.Series(["a", None]), pd.Series(["a", None]), pd.Series(["a", None], dtype=object)]
)
def test_a_data_frames_null_is_an_unlabelled_row_and_not_noise(column):
    assert checking.as_labels(column, 2) == [["a"], None]
    assert checking.as_labels(["a", None], 2) == [["a"], []]


def test_labels_take_the_type_of_the_classes():
    assert typed(["7", "-3", "007", "x", None], [1]) == [7, -3, "007", "x", None]
    assert typed([7, None], ["a"]) == ["7", None]
    assert typed([7, EMPTY], []) == [7, EMPTY]


def test_a_suggested_name_is_joined_as_the_classes_are():
    assert styled_like("lost card", ["greet", "check_balance"]) == "lost_card"
    assert styled_like("lost card", ["greet", "check balance"]) == "lost card"
