import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newkind.errors import InputError
from newkind.formats import open_table, read


def test_a_folder_for_each_class_with_stray_files(save, tmp_path):
    for name in ("cat/1.JPG", "cat/old/2.png", "dog/3.webp", "dog/._3.webp", "dog/.DS_Store"):
        save(name, b"\xff")
    save("dog/notes.txt", "about")
    save("labels.csv", "a,b")
    examples = read(tmp_path)
    assert examples.items == [
        tmp_path / name for name in ("cat/1.JPG", "cat/old/2.png", "dog/3.webp")
    ]
    assert examples.labels == ["cat", "cat", "dog"]
    assert examples.notes == [
        "Skipped 2 files of other kinds than pictures: 'labels.csv', 'notes.txt'."
    ]


def test_a_flat_folder_and_a_single_picture(save, tmp_path):
    picture = save("a.png", b"\xff")
    for source in (tmp_path, picture):
        with open_table(source) as table:
            assert next(table.item_batches()).items == [picture]


def test_paths_are_relative_to_their_table(save, tmp_path):
    table = save("set/index.csv", "file,label\nimg/a.jpg,cat\n,cat\n/b.png,dog\n")
    assert list(map(str, read(table).items)) == [
        f"{tmp_path}/set/img/a.jpg",
        "",
        "/b.png",
    ]
    with pytest.raises(InputError, match="by their paths"):
        read(table, trusted=False)


def test_file_names_beside_texts_are_attachments_unless_asked_for(save, tmp_path):
    table = save("a.csv", "text,attachment,label\nit broke,a.jpg,fault\n")
    assert read(table).items == ["it broke"]
    assert read(table, text="attachment").items == [tmp_path / "a.jpg"]


@pytest.mark.parametrize(
    ("cell", "name"), [({"bytes": b"\x89PNG", "path": "a.png"}, "a.png"), (b"\x89PNG", "#1")]
)
def test_parquet_with_an_image_column(tmp_path, cell, name):
    table = pa.table({"text": ["a caption"], "image": [cell], "label": [3]})
    pq.write_table(table, path := tmp_path / "a.parquet")
    examples = read(path)
    assert (examples.items, examples.items[0].name, examples.labels) == ([b"\x89PNG"], name, [3])


@pytest.mark.parametrize("top", ["", "pets/"])
def test_a_zip_is_read_like_a_folder(tmp_path, top):
    with zipfile.ZipFile(path := tmp_path / "pets.zip", "w") as archive:
        for name in (f"{top}cat/1.png", f"{top}dog/2.png", "__MACOSX/cat/._1.png", "../3.png"):
            archive.writestr(name, b"\x89PNG")
    examples = read(path)
    assert [item.name for item in examples.items] == [f"{top}cat/1.png", f"{top}dog/2.png"]
    assert examples.labels == ["cat", "dog"]


def test_a_zip_that_is_damaged_or_swells_is_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr("newkind.formats.source.ALWAYS_UNPACKED", 1000)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("cat/1.png", bytes(100_000))
    with pytest.raises(InputError, match="would unpack to 100,000 bytes"):
        read(path)
    with pytest.raises(InputError, match="cannot be read as ZIP"):
        read(save("b.zip", path.read_bytes()[:50]))
