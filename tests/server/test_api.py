from datetime import UTC, datetime, timedelta

import pytest
from huggingface_hub import InferenceClient
from prometheus_client.parser import text_string_to_metric_families

from newkind import InputError, Model, read

KNOWN, STRANGE = "my parcel still has not arrived", "what is the capital of Peru"


def post(client, path, **body):
    return client.post(f"/v1/{path}", json=body).raise_for_status().json()


def get(client, path, **query):
    return client.get(f"/v1/{path}", params=query).raise_for_status().json()


def test_predictions_are_the_models_own(client, model):
    items = [KNOWN, STRANGE, " "]
    predictions = post(client, "predict", items=items)["predictions"]
    assert predictions == [one.as_json() for one in model.predict(items)]
    assert [one["label"] for one in predictions] == ["late_delivery", None, None]
    assert post(client, "predict", items=[]) == {"predictions": [], "revision": model.revision}


def test_it_collects_unless_the_request_says_not_to(client):
    post(client, "predict", items=["not this one"], collect=False)
    post(client, "predict", items=[" ", STRANGE], ids=[1, "T-2"], times=[None, "2026-03-01"])
    post(client, "pool/expire", days=100_000)  # a change waits for what is being collected
    [pooled] = get(client, "pool")
    assert (pooled["item"], pooled["id"], pooled["unknown"]) == (STRANGE, "T-2", True)
    assert get(client, "traffic") == [{"day": "2026-03-01", "items": 1, "unknown": 1}]


def test_a_request_cannot_turn_collecting_on(model, serve):
    client = serve(model, collect=False)
    post(client, "predict", items=[STRANGE], collect=True)
    assert client.delete("/v1/pool").json() == {"deleted": 0}


def test_old_items_expire_when_a_limit_is_set(model, serve):
    model.collect([STRANGE], times=[datetime.now(UTC) - timedelta(days=8)])
    client = serve(model, keep=timedelta(days=7))
    post(client, "predict", items=[KNOWN])
    post(client, "pool/expire", days=100_000)
    assert [one.item for one in model.pool] == [KNOWN]


def test_the_loop(client, sample):
    post(client, "predict", items=sample.traffic)
    first, second, *_ = post(client, "discover")
    shown = get(client, f"proposals/{first['id']}")
    members = get(client, f"proposals/{first['id']}/items")
    assert [shown["typical"][0], shown["borderline"][-1]] == [members[0], members[-1]]

    stray = members[-1]["number"]
    change = post(client, "accept", proposals=[first["id"]], name="fresh", without=[stray])
    assert change["counts"]["examples"] == first["size"] - 1
    answer = post(client, "explain", item=members[0]["item"])
    assert answer["label"] == answer["examples"][0]["label"] == "fresh"

    post(client, "dismiss", proposals=[second["id"]])
    assert client.post("/v1/undo", json={"change": change["number"]}).status_code == 409
    post(client, "undo")
    post(client, "undo", change=change["number"])
    assert get(client, "proposals")[:2] == [first, second]
    assert [one["state"] for one in get(client, "history")] == ["undone", "undone", "undoable"]


def test_a_merge_and_a_split_can_be_taken_back_exactly(client, model, proposals):
    def contents():
        return sorted((p.name, p.new, p.nearest, p.keywords, p.items) for p in model.proposals)

    before = contents()
    for path in ("proposals/merge", "proposals/{}/split"):
        ids = [one.id for one in model.proposals][:2]
        reshaped = post(client, path.format(ids[0]), proposals=ids)
        assert contents() != before
        for old in reshaped["replaced"]:
            post(client, "proposals", **old)
        assert contents() == before


def test_editing_classes(client, model):
    post(client, "rename", old="late_delivery", new="a/b?c")
    [example] = get(client, "examples", label="a/b?c", search="ORDER 4471")
    post(client, "relabel", examples=[example["number"]], label="other")
    assert {"name": "other", "examples": 1} in get(client, "classes")
    post(client, "merge", names=["other", "a/b?c"], into="joined")
    post(client, "forget", name="joined")
    assert len(model.classes) == 5
    post(client, "threshold", reject_share=0.2)
    assert get(client, "status")["reject_share"] == 0.2


def test_an_integer_model_keeps_integer_labels(blank, serve, sample):
    client = serve(blank)
    post(client, "learn", items=sample.items, labels=[len(label) for label in sample.labels])
    post(client, "rename", old=str(len("late_delivery")), new="700")
    assert post(client, "predict", items=[KNOWN])["predictions"][0]["label"] == 700
    assert client.post("/model/parse", json={"text": KNOWN}).json()["intent"]["name"] == "700"


def test_the_estimate_follows_changes(client, model, sample):
    assert get(client, "estimate")["accuracy"] == model.evaluate().accuracy
    model.forget("late_delivery")
    assert [one["label"] for one in get(client, "estimate")["classes"]] == model.classes
    assert post(client, "evaluate", items=[STRANGE], labels=["geography"])["accuracy"] == 1


def test_the_map_holds_every_class_and_proposal(client, model, proposals):
    islands = get(client, "map")
    assert [one["name"] for one in islands if one["kind"] == "class"] == model.classes
    assert [one["proposal"] for one in islands if one["proposal"]] == [p.id for p in proposals]
    assert all(0 < one["x"] < 1 and 0 < one["y"] < 1 and one["points"] for one in islands)
    model.accept(proposals[0].id, "fresh")
    assert ("class", "fresh") in [(one["kind"], one["name"]) for one in get(client, "map")]


@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_the_map_of_next_to_nothing(blank, serve, count):
    if count:
        blank.learn(["the same text"] * count, range(count))
    assert len(get(serve(blank), "map")) == count


def test_hugging_faces_own_client(client):
    hub = InferenceClient(str(client.base_url), token="unused")
    ranked = hub.text_classification(KNOWN, top_k=3)
    assert (len(ranked), ranked[0].label) == (3, "late_delivery")
    assert ranked[0].score > ranked[1].score
    assert hub.text_classification(STRANGE)[0].label == "(unknown)"
    assert len(client.post("/", json={"inputs": [KNOWN, STRANGE]}).json()) == 2


def test_health_and_metrics(client):
    assert client.get("/health").json() == {"status": "ok"}
    post(client, "predict", items=[KNOWN, STRANGE, STRANGE])
    post(client, "pool/expire", days=100_000)
    client.get("/v1/proposals/12345")
    seen = {
        (one.name, *one.labels.values()): one.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for one in family.samples
    }
    assert seen["newkind_predictions_total", "unknown"] == 2
    assert seen["newkind_pool_items", "unknown"] == 1
    assert seen["newkind_request_seconds_count", "/v1/predict"] == 1
    assert seen["newkind_requests_total", "/v1/proposals/{id}", "404"] == 1


def test_files_go_in_and_come_out(client, model, table, tmp_path):
    file = table("in.csv", ["ticket", "text", "label"], ["T-1", "=1+1 gift cards?", "gifts"])
    body, options = file.read_bytes(), {"name": "in.csv"}
    preview = client.post("/v1/files/preview/learn", params=options, content=body).json()
    assert (preview["columns"], preview["labels"]) == (["ticket", "text", "label"], ["gifts"])
    client.post("/v1/files/collect", params=options | {"id": "ticket"}, content=body)
    assert "T-1" in client.get("/v1/export/pool").text
    client.post("/v1/files/learn", params=options, content=body).raise_for_status()

    (book := tmp_path / "out.xlsx").write_bytes(
        client.get("/v1/export/examples?format=xlsx").content
    )
    assert read(book).items[-1] == "=1+1 gift cards?"
    (copy := tmp_path / "copy.nk").write_bytes(client.get("/v1/export/model").content)
    assert Model(copy).sizes == model.sizes


def test_a_file_with_a_bad_row_is_not_collected_in_part(client, model, table):
    rows = [["fine", "2026-01-01"]] * 9000 + [["late", "yesterday"]]
    body = table("in.csv", ["text", "when"], *rows).read_bytes()
    reply = client.post("/v1/files/collect?name=in.csv&time=when", content=body)
    assert (reply.status_code, len(model.pool)) == (422, 0)
    assert "9001: yesterday" in reply.json()["error"]


def test_the_model_that_is_handed_out_holds_nothing_forgotten(client, tmp_path):
    post(client, "learn", items=["my name is Zebediah Quux"], labels=["refund"])
    post(client, "forget", examples=["my name is Zebediah Quux"])
    (copy := tmp_path / "copy.nk").write_bytes(client.get("/v1/export/model").content)
    assert b"Zebediah" not in copy.read_bytes()
    with pytest.raises(InputError):
        Model(copy).undo()
    post(client, "undo")
    assert get(client, "examples", search="Zebediah")


@pytest.mark.parametrize("way", ["body", "file"])
def test_a_closed_model_rejects_nothing(client, way):
    if way == "body":
        post(client, "learn", items=["pay me back"], labels=["refund"], closed=True)
    else:
        client.post("/v1/files/learn?name=a.csv&closed=true", content=b"text,label\npay,refund\n")
    assert post(client, "predict", items=[STRANGE])["predictions"][0]["label"] is not None


def test_thousands_of_classes_are_refused_in_the_terms_of_http(blank, serve):
    names = [f"ticket {number}" for number in range(5000)]
    reply = serve(blank).post("/v1/learn", json={"items": names, "labels": names})
    assert (reply.status_code, "many_classes set to true" in reply.text) == (422, True)


def test_blank_rows_are_not_counted_as_traffic(client):
    body = f"ticket,text\n1,{KNOWN}\n2, \n3,{STRANGE}\n"
    reply = client.post("/v1/files/collect?name=a.csv&id=ticket", content=body).json()
    assert (reply["rows"], reply["unknown"], reply["notes"][-1]) == (2, 1, "Skipped 1 blank row.")
    assert [one["id"] for one in get(client, "pool")] == ["1", "3"]
