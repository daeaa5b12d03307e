import re

import pytest
from playwright.sync_api import expect

from newkind import Model


@pytest.mark.parametrize("mode", [{"memory": 30}, {"keep_examples": False}], ids=str)
def test_the_loop_and_every_view(path, serve, visit, sample, mode):
    client, keeps = serve(Model(path, **mode)), "memory" in mode
    client.post("/v1/learn", json={"items": sample.items, "labels": sample.labels})
    answers = client.post("/v1/predict", json={"items": sample.traffic}).json()["predictions"]
    first, *_ = client.post("/v1/discover").json()
    status = client.get("/v1/status").json()
    assert status | mode == status
    assert status["pooled"] == sum(keeps or answer["label"] is None for answer in answers)

    change = client.post("/v1/accept", json={"proposals": [first["id"]], "name": "new"}).json()
    assert change["state"] == ("undoable" if keeps else "final")
    assert len(client.get("/v1/examples").json()) == (30 if keeps else 0)
    page = visit(client)
    for view, words in {
        "classes": "Estimated by" if keeps else "keeps no examples",
        "classes?name=new": "of its answers are right" if keeps else "keeps no examples",
        "map": "Other unknowns",
        "history": "Accepted",
    }.items():
        page.goto(f"/#/{view}")
        expect(page.get_by_text(words).first).to_be_visible()
    page.goto("/#/try")
    page.get_by_label("A text to try").fill(sample.items[0])
    expect(page.get_by_text("Likeliest classes")).to_be_visible()

    for reply in (client.get("/v1/export/examples"), client.post("/v1/undo")):
        assert reply.status_code == (200 if keeps else 422)
        assert keeps or "only sums" in reply.json()["error"]


@pytest.mark.parametrize("method", ["opencml", "negotiated"])
def test_a_network_is_offered_only_what_it_can_do(path, serve, visit, sample, method):
    pytest.importorskip("torch")
    client = serve(Model(path, method=method, settings={"epochs": 2}))
    client.post("/v1/learn", json={"items": sample.items, "labels": sample.labels})
    status = client.get("/v1/status").json()
    assert (status["method"], status["relearns"]) == (method, False)
    for reply in (
        client.get("/v1/estimate"),
        client.post("/v1/relabel", json={"examples": [1], "label": "refund"}),
        client.post("/v1/threshold", json={"reject_share": 0.1}),
    ):
        assert (reply.status_code, method in reply.json()["error"]) == (422, True)
    assert client.get("/v1/export/examples").is_success == status["keep_examples"]

    page = visit(client, "classes?name=refund")
    expect(page.get_by_text("cannot estimate its own accuracy")).to_be_visible()
    kept = sample.items[sample.labels.index("refund")]
    expect(
        page.get_by_text(kept if status["keep_examples"] else "keeps no examples")
    ).to_be_visible()
    assert page.get_by_role("button", name=re.compile("^Move")).count() == 0
    page.goto("/#/try")
    page.get_by_label("A text to try").fill(sample.items[0])
    expect(page.get_by_text("Likeliest classes")).to_be_visible()
    assert client.get("/v1/map").is_success


def test_discovery_takes_a_grouping_and_a_naming(client, model, proposals):
    chosen = {"grouping": "birch", "naming": "singlerank"}
    names = [one["name"] for one in client.post("/v1/discover", json=chosen).json()]
    assert names == [one.name for one in model.discover(**chosen)]
    assert names != [one.name for one in proposals]
    assert "choose from" in client.post("/v1/discover", json={"naming": "magic"}).json()["error"]
