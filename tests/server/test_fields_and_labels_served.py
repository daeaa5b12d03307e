"""Records and several labels, over HTTP and on the page."""

import json

from playwright.sync_api import expect

PARCEL = "my parcel still has not arrived"
MARKUP = "<img src=x onerror=alert(1)>"


def test_a_record_goes_in_and_comes_back(desk, serve, tickets):
    client = serve(desk)
    assert client.get("/v1/status").json()["fields"] == ["subject", "body", "channel"]
    odd = {"subject": "zebra stripes", "image": "ubuntu", "seats": 3, "paid": True, "note": None}
    items = [{"body": PARCEL}, odd, PARCEL]
    predictions = client.post("/v1/predict", json={"items": items}).json()["predictions"]
    assert [one["labels"] for one in predictions] == [["late_delivery"], [], ["late_delivery"]]
    assert [one["item"] for one in client.get("/v1/pool?unknown=true").json()] == [odd]

    why = client.post("/v1/explain", json={"item": {"body": f"<p>{PARCEL}</p>"}}).json()
    assert (why["read"], why["fields"][0]["name"]) == ({"body": PARCEL}, "body")
    assert why["examples"][0]["item"] in tickets.items
    client.post("/v1/forget", json={"examples": tickets.items[:1]}).raise_for_status()
    assert client.get("/v1/examples?limit=1").json()[0]["item"] == tickets.items[1]
    nested = client.post("/v1/predict", json={"items": [{"body": {"a": 1}}]})
    assert (nested.status_code, "body" in nested.json()["error"]) == (422, True)


def test_an_upload_is_read_by_its_columns_or_the_models_fields(blank, serve, tickets):
    client = serve(blank)
    rows = zip(tickets.items, tickets.labels, strict=True)
    file = "\n".join(json.dumps(item | {"label": label}) for item, label in rows)
    client.post("/v1/files/learn?name=t.jsonl&text=body&text=channel", content=file)
    assert blank.fields == ["body", "channel"]
    preview = client.post("/v1/files/preview/collect?name=t.jsonl", content=file).json()
    assert preview["items"][0] == {name: tickets.items[0][name] for name in blank.fields}


def test_labels_are_lists_only_for_a_model_of_several(tags, tagged, serve, tmp_path):
    client = serve(tags)
    [one] = client.post("/v1/predict", json={"items": tagged.items[:1]}).json()["predictions"]
    assert set(one["labels"]) == set(tagged.labels[0])
    body = {"items": ["gold card, now", "hello"], "labels": [["vip", "urgent"], []]}
    client.post("/v1/checks", json=body).raise_for_status()
    assert [set(one["labels"]) for one in client.get("/v1/checks").json()] == [
        {"vip", "urgent"},
        set(),
    ]
    client.post("/v1/files/learn?name=t.csv", content="text,tags\ngold member here,vip; urgent\n")
    assert set(client.get("/v1/examples?label=vip").json()[0]["labels"]) == {"vip", "urgent"}
    assert client.get("/v1/estimate").json()["micro_f1"] > 0.5


def test_a_plain_model_names_the_way_to_several_labels(client):
    refused = client.post("/v1/learn", json={"items": [PARCEL], "labels": [["a", "b"]]})
    assert "--multi-label" in refused.json()["error"]


def test_the_page_works_on_records(blank, serve, visit, table, tickets, sample):
    rows = zip(tickets.items, tickets.labels, strict=True)
    file = table(
        "t.csv", [*tickets.items[0], "label"], *([*one.values(), label] for one, label in rows)
    )
    page = visit(serve(blank), "files")
    page.get_by_label("Learn from examples: choose a file").set_input_files(file)
    page.get_by_label("Field 3").select_option("channel")
    expect(page.locator(".record").first).to_contain_text("channel mail")
    page.get_by_role("button", name="rows in 6 classes").click()
    expect(page.locator("#toast")).to_contain_text("6 classes")
    assert blank.fields == ["subject", "body", "channel"]

    blank.collect([{"body": text, MARKUP: MARKUP} for text in sample.traffic])
    blank.discover()
    for view, words in [("review", MARKUP), ("classes", "channel mail"), ("map", "Other unknowns")]:
        page.goto(f"/#/{view}")
        expect(page.get_by_role("main")).to_contain_text(words)
        assert "[object" not in page.content()
        expect(page.locator("main img")).to_have_count(0)

    page.goto("/#/try")
    page.get_by_label("body").fill(f"{PARCEL}\n\n> an older message")
    expect(page.get_by_role("heading", name="late_delivery", exact=True)).to_be_visible()
    expect(page.locator(".read")).to_have_text(f"body {PARCEL}")


def test_the_page_shows_and_edits_several_labels(tags, tagged, serve, visit):
    page = visit(serve(tags), "try")
    page.get_by_label("A text to try").fill(tagged.items[0])
    labels = tags.predict(tagged.items[:1])[0].labels
    expect(page.get_by_role("heading", name=", ".join(labels), exact=True)).to_be_visible()

    page.goto("/#/classes?name=urgent")
    row = page.locator("li.item", has=page.locator(".tag"), has_text=tagged.items[0])
    expect(row.locator(".tag")).to_have_count(2)
    row.get_by_role("button", name="Relabel").click()
    for typed, saved in [("vip", "vip"), (tagged.labels[0][0], "Save: urgent, vip")]:
        page.get_by_role("combobox", name="Search").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("option", name="Save: ")).to_contain_text(saved)
    page.keyboard.press("Enter")
    expect(row.locator(".tag")).to_have_text(["urgent", "vip"])
