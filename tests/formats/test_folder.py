import pytest

from newkind.errors import InputError
from newkind.formats import open_table, read


def test_a_folder_for_each_class(save, tmp_path):
    save("sport/1.txt", "a goal\r\nand another\r\n")
    save("sport/old/2", "a match")
    save("007/1.txt", "a spy", "utf-16")
    save("007/.DS_Store", b"\x00\xff")
    save("007/Thumbs.db", b"\x00\xff")
    save("README.md", "about")
    examples = read(tmp_path)
    assert examples.items == ["a spy", "a goal\nand another", "a match"]
    assert examples.labels == ["007", "sport", "sport"]
    assert examples.notes == ["Skipped 1 file in no class's folder: 'README.md'."]


def test_a_flat_folder_has_items_but_no_labels(save, tmp_path):
    save("a.txt", "one")
    with open_table(tmp_path) as table:
        assert list(table.batches(9)) == [[{"text": "one", "file": "a.txt"}]]
    with pytest.raises(InputError, match="has no subfolders"):
        read(tmp_path)


def test_a_rasa_project(save, tmp_path):
    save("data/nlu.yml", "nlu:\n- intent: hi\n  examples: |\n    - hello\n")
    save("data/more/faq.yaml", "nlu:\n- intent: faq\n  examples: |\n    - why\n")
    save("domain.yml", "intents:\n- hi\n")
    examples = read(tmp_path)
    assert (examples.items, examples.labels) == (["hello", "why"], ["hi", "faq"])
    assert examples.notes == ["Skipped 1 file with no Rasa examples: 'domain.yml'."]


def test_a_table_in_a_folder_is_not_taken_for_one_text(save, tmp_path):
    save("2024/train.csv", "text,label\na,b\n")
    with pytest.raises(InputError, match=r"train\.csv is not. Pass the file itself"):
        read(tmp_path)


def test_a_loop_of_links_is_refused(save, tmp_path):
    save("a/1.txt", "one")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    with pytest.raises(InputError, match="twice"):
        read(tmp_path)
