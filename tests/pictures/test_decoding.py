import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

from newkind import InputError
from newkind.items.pictures import Picture, PictureFile


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def seen(given):
    return np.asarray(Picture.of(given).image()).astype(int)


@pytest.fixture(scope="module")
def scene():
    """Red at the top left, blue at the top right, and white below."""
    pixels = np.full((32, 48, 3), 255, np.uint8)
    pixels[:16, :16], pixels[:16, 32:] = (255, 0, 0), (0, 0, 255)
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *[("RGB", kind) for kind in ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "AVIF")],
        *[("P", "PNG"), ("P", "GIF"), ("RGBA", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF")],
    ],
)
def test_colours_survive(scene, mode, kind):
    assert abs(seen(saved(scene.convert(mode), kind)) - np.asarray(scene)).mean() < 5


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
def test_a_turned_photo_is_set_upright(scene, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = saved(scene.transpose(Image.Transpose[stored]), "JPEG", exif=exif)
    for given_as in (file, Image.open(io.BytesIO(file))):
        assert abs(seen(given_as) - np.asarray(scene)).mean() < 5


def test_what_is_transparent_is_white():
    palette = Image.new("P", (4, 4))
    palette.putpalette([0, 0, 0])
    files = [saved(Image.new(mode, (4, 4))) for mode in ("RGBA", "LA")]
    assert all((seen(file) == 255).all() for file in [*files, saved(palette, transparency=0)])
    assert abs(seen(np.full((4, 4, 4), (0, 0, 0, 128), np.uint8)) - 127).max() <= 1


@pytest.mark.parametrize(
    ("level", "kind"),
    [
        *[(np.uint8(100), "PNG"), (np.uint16(25700), "PNG"), (np.uint16(25700), "TIFF")],
        *[(np.int32(25700), "TIFF"), (np.float32(100 / 255), "TIFF")],
    ],
)
def test_grey_of_any_depth_keeps_its_shade(level, kind):
    assert (seen(saved(Image.fromarray(np.full((4, 4), level)), kind)) == 100).all()


def test_a_profile_that_does_not_fit_is_ignored(scene):
    lab = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    for profile in (lab, b"nonsense"):
        assert (seen(saved(scene, icc_profile=profile)) == np.asarray(scene)).all()


def test_a_large_photo_is_decoded_small_and_kept_small(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1200, 1600, 3), np.uint8)
    (path := tmp_path / "photo.jpg").write_bytes(file := saved(Image.fromarray(noise), "JPEG"))
    assert Picture.of(path).image(224).size == (400, 300)
    assert Image.open(io.BytesIO(Picture.of(path).kept())).size == (341, 256)
    assert Picture.of(file).kept() == file


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(scene, side):
    file = bytearray(saved(scene))  # its pixel data stays that of the small scene
    file[16:24] = struct.pack(">II", side, side)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(InputError, match=r"big\.png: .*more than the limit of 80,000,000"):
        Picture.of(PictureFile(file, "big.png"))


@pytest.mark.parametrize(
    ("given_as", "cause"),
    [
        (b"", "number 1: it is not a JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "it is not a JPEG"),
        (b"\0\0\0\x18ftypheic", "HEIC; convert it"),
        (np.zeros((4, 4, 3)), "uint8.*not float64"),
        (np.zeros((3, 8, 8), np.uint8), r"\(3, 8, 8\)"),
        (np.zeros((0, 4), np.uint8), "no pixels"),
    ],
)
def test_what_is_no_picture_is_refused_with_the_cause(given_as, cause):
    with pytest.raises(InputError, match=cause):
        Picture.of(given_as)


def test_a_path_that_cannot_be_read_is_named(tmp_path, scene):
    (tmp_path / "cut.png").write_bytes(saved(scene)[:60])
    for name, cause in [("cut.png", "damaged"), ("gone.png", "No such file"), (".", "not a file")]:
        with pytest.raises(InputError, match=f"{tmp_path.name}.*{cause}"):
            seen(tmp_path / name)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=150)
@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "WEBP"]),
    st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=3),
)
def test_a_damaged_file_gives_rgb_or_an_input_error(scene, kind, faults):
    file = bytearray(saved(scene, kind))
    for place, octet in faults:
        file[int(place * len(file))] = octet
    try:
        outcome = Picture.of(file).image(32).mode
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("RGB", "cannot read the picture number 1"))


def test_colours_follow_the_profile():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "swap".encode("utf-16-be"))
    for stored, shown in [("red", (0, 255, 0)), ("lime", (255, 0, 0))]:
        file = saved(Image.new("RGB", (4, 4), stored), icc_profile=swapped)
        assert np.allclose(seen(file), shown, atol=3)


def test_the_callers_own_image_is_never_handed_on(scene):
    assert Picture.of(scene).image() is not scene
