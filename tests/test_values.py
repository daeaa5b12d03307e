import pandas as pd
import polars as pl
import pytest

from newkind.items import checking


@pytest.mark.parametrize(
    "column", [pl.Series(["a", None]), pd.Series(["a", None]), pd.Series(["a", None], dtype=object)]
)
def test_a_data_frames_null_is_an_unlabelled_row_and_not_noise(column):
    assert checking.as_labels(column, 2) == ["a", checking.EMPTY]
    assert checking.as_labels(["a", None], 2) == ["a", None]


def test_labels_take_the_type_of_the_classes():
    assert checking.typed(["7", "-3", "007", "x", None], [1]) == [7, -3, "007", "x", None]
    assert checking.typed([7, None], ["a"]) == ["7", None]
    assert checking.typed([7, checking.EMPTY], []) == [7, checking.EMPTY]


def test_a_suggested_name_is_joined_as_the_classes_are():
    assert checking.styled_like("lost card", ["greet", "check_balance"]) == "lost_card"
    assert checking.styled_like("lost card", ["greet", "check balance"]) == "lost card"
