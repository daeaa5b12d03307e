import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newkind.encoders.text.ngrams import ngram_vectors


def likeness(one, other):
    rows = ngram_vectors([one, other]).toarray()
    return rows[0] @ rows[1]


@given(st.lists(st.text(max_size=30), min_size=1, max_size=6))
def test_a_row_depends_only_on_its_text(texts):
    alone = np.concatenate([ngram_vectors([text]).toarray() for text in texts])
    assert np.array_equal(ngram_vectors(texts).toarray(), alone)


def test_case_and_punctuation_do_not_count():
    assert likeness("Error E-404!", "error e 404") == pytest.approx(1)


def test_shared_words_count_in_any_script():
    assert likeness("magento checkout", "magento theme") > 0.3
    assert likeness("カードを紛失した", "カードが届かない") > 0.2
    assert abs(likeness("magento checkout", "haskell lists")) < 0.1


def test_the_hash_is_the_one_that_model_files_rely_on():
    row = ngram_vectors(["ab"])
    assert dict(zip(row.indices.tolist(), np.sign(row.data).tolist(), strict=True)) == {
        5791: 1,
        9023: -1,
        12466: -1,
    }
