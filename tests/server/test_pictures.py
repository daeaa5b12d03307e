import base64
import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from axe_playwright_python.sync_playwright import Axe
from huggingface_hub import InferenceClient
from PIL import Image
from playwright.sync_api import expect

from newkind import Model
from newkind.server import Tokens


@pytest.fixture
def model(path, drawings):
    with Model(path, encoder="filters") as model:
        model.learn(drawings.items, drawings.labels)
        yield model


def item(content, name=""):
    return {"image": base64.b64encode(content).decode(), "name": name}


def test_pictures_in_json(client, model, drawings):
    ball, sand = drawings.test[0], drawings.traffic[10]
    items = [item(path.read_bytes(), f"{path.parent.name}.png") for path in (ball, sand)]
    reply = client.post("/v1/predict", json={"items": items}).json()
    assert reply["predictions"] == [one.as_json() for one in model.predict([ball, sand])]
    client.post("/v1/learn", json={"items": items[1:], "labels": ["sand"]}).raise_for_status()
    [pooled] = client.get("/v1/pool").json()
    assert pooled["item"] == "ball.png"
    assert [one["item"] for one in client.get("/v1/examples?label=sand").json()] == ["sand.png"]
    thumbnail = client.get(f"/v1/thumbnails/pool/{pooled['number']}")
    assert Image.open(io.BytesIO(thumbnail.content)).size == (48, 48)
    assert client.get("/v1/thumbnails/examples/999").status_code == 404


def test_hugging_faces_client(client, drawings):
    hub = InferenceClient(str(client.base_url), api_key="unused")
    assert hub.image_classification(drawings.test[0])[0].label == "ball"
    assert len(hub.image_classification(drawings.test[0].read_bytes(), top_k=2)) == 2
    assert hub.image_classification(drawings.traffic[10])[0].label == "(unknown)"
    assert "for pictures" in client.post("/", json={"inputs": "a text?"}).json()["error"]


def test_a_bad_request_fails_alone(client, drawings):
    file = drawings.test[0].read_bytes()
    asked = [item(file), item(file[:900], "cut.png"), "a text", item(b"no picture")] * 8
    with ThreadPoolExecutor(16) as threads:
        replies = threads.map(lambda one: client.post("/v1/predict", json={"items": [one]}), asked)
    assert [reply.status_code for reply in replies] == [200, 422, 422, 422] * 8


def test_an_uploaded_picture_is_kept_under_its_own_name(client, model, drawings):
    client.post("/v1/files/collect?name=odd.png", content=drawings.traffic[0].read_bytes())
    assert [(one.item.name, one.item) for one in model.pool] == [
        ("odd.png", drawings.traffic[0].read_bytes())
    ]


def test_the_page_from_a_zip_to_a_new_class(model, serve, visit, drawings, tmp_path):
    def shows(count):
        expect(page.locator("img.thumbnail[src]").nth(count - 1)).to_have_js_property(
            "naturalWidth", 48
        )

    token = "a-token-of-sixteen"
    page = visit(serve(model, tokens=Tokens(token)), "files")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    archive = shutil.make_archive(tmp_path / "new", "zip", drawings.folder / "traffic")
    page.get_by_label("Collect pictures: choose a file").set_input_files(archive)
    page.get_by_role("button", name="Collect 24 rows").click()
    page.get_by_role("link", name="Go to Review").click()
    page.get_by_role("button", name="Discover").first.click()
    shows(8)
    assert Axe().run(page).violations_count == 0
    name = page.get_by_label("Name", exact=True).input_value()
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#toast")).to_contain_text(f"as '{name}'")

    page.goto("/#/try")
    tried = next(path for path in drawings.test if drawings.truth[path] == name)
    page.get_by_label("A picture to try").set_input_files(tried)
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    shows(3)
    page.goto("/#/classes")
    expect(page.get_by_text("Estimated by")).to_be_visible()
    shows(3)


def test_the_map_shows_thumbnails(client, visit, model):
    page = visit(client, "history")
    with page.expect_response("**/v1/thumbnails/examples/*"):
        page.goto("/#/map")
    x, y, _, number = model.map()[0].points[0]
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    tip = page.locator(".tip img")
    expect(tip).to_have_attribute("data-path", f"v1/thumbnails/examples/{number}")
    expect(tip).to_have_js_property("naturalWidth", 48)
