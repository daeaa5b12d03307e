import csv
import io

import pytest
from prometheus_client.parser import text_string_to_metric_families

PARCEL, REFUND = "my parcel still has not arrived", "I want my money back for this order"


def post(client, path, **body):
    return client.post(f"/v1/{path}", json=body).raise_for_status().json()


def get(client, path, **query):
    return client.get(f"/v1/{path}", params=query).raise_for_status().json()


def test_checks_and_calibrating(client, model, sample, table):
    labels = [sample.truth[one] for one in sample.test]
    post(client, "checks", items=sample.test[1:], labels=labels[1:])
    file = table("one.csv", ["text", "label"], [sample.test[0], labels[0]]).read_bytes()
    client.post("/v1/files/checks?name=one.csv", content=file).raise_for_status()
    expected = model.evaluate(sample.test, labels).accuracy
    assert get(client, "checks/evaluate")["accuracy"] == pytest.approx(expected)

    [check] = get(client, "checks", search=sample.test[0])
    assert sample.test[0] in client.get("/v1/export/checks").text
    post(client, "checks/remove", checks=[check["number"]])
    post(client, "calibrate", precision=0.8, classes={"refund": 0.99})
    status = get(client, "status")
    assert status["checks"] == len(sample.test) - 1
    assert (status["promise"]["precision"], status["promise"]["source"]) == (0.8, "checks")
    assert status["promise"]["shortfalls"][0]["label"] == "refund"


def test_a_dry_run_replies_as_the_change_would(client, model, proposals, path):
    first, pooled = proposals[0].id, proposals[0].members[0].number
    labelled = {"json": {"items": ["gift cards?"], "labels": ["gifts"]}}
    file = {"content": b"number,text,label\n%d,gift cards?,gifts\n" % pooled}
    requests = {
        "learn": labelled,
        "checks": labelled,
        "collect": {"json": {"items": ["gift cards?"]}},
        "describe": {"json": {"classes": {"gifts": None}}},
        "discover": {},
        "calibrate": {},
        "undo": {},
        "accept": {"json": {"proposals": [first]}},
        f"proposals/{first}/split": {},
        "pool/label": {"json": {"pooled": [pooled], "labels": ["gifts"]}},
        "pool/expire": {"json": {"days": 0}},
        "forget": {"json": {"name": "refund", "erase": True}},
    } | {f"files/{name}?name=a.csv": file for name in ("learn", "collect", "checks", "answers")}
    before = path.read_bytes()
    for route, request in requests.items():
        url = f"/v1/{route}{'&' if '?' in route else '?'}"
        assert client.post(f"{url}dry_run=true", **request).is_success, route
        assert client.post(f"{url}dryrun=true", **request).status_code == 422, route
        assert path.read_bytes() == before, route
    tried = client.post("/v1/accept?dry_run=true", **requests["accept"]).json()
    assert post(client, "accept", proposals=[first])["summary"] == tried["summary"]


def test_every_route_that_writes_has_a_dry_run(blank, serve):
    lacking = {
        path
        for path, methods in serve(blank).get("/openapi.json").json()["paths"].items()
        for method, route in methods.items()
        if method != "get" and "dry_run" not in [one["name"] for one in route.get("parameters", [])]
    }
    assert lacking == {"/", "/model/parse", "/v1/predict", "/v1/explain", "/v1/evaluate"}


def test_from_names_through_questions(blank, serve, sample):
    client = serve(blank)
    post(client, "describe", classes={"refund": "wants money back", "late_delivery": None})
    assert post(client, "predict", items=[REFUND])["predictions"][0]["best"] == "refund"
    post(client, "collect", items=sample.traffic)
    [asked] = get(client, "pool/questions", count=1, checks=0)
    post(client, "pool/label", pooled=[asked["number"]], labels=["other"])
    assert [one.item for one in blank.examples("other")] == [asked["item"]]

    out = client.get("/v1/export/questions?count=5&checks=1").content.decode("utf-8-sig")
    back = "".join(f"{row['number']},other\n" for row in csv.DictReader(io.StringIO(out)))
    client.post("/v1/files/answers?name=a.csv", content=f"number,label\n{back}").raise_for_status()
    assert len(blank.checks) == 5
    assert client.post("/v1/pool/label", json={"pooled": [1], "labels": []}).status_code == 422


def test_replies_and_the_pool_name_the_revision(client, model):
    first = post(client, "predict", items=[REFUND], times=["2026-03-01T10:00"])["revision"]
    assert first == model.revision
    post(client, "rename", old="refund", new="money")
    replies = [
        client.post("/v1/predict", json={"items": [REFUND], "collect": False}),
        client.post("/model/parse", json={"text": PARCEL}),
        client.post("/", json={"inputs": PARCEL}),
    ]
    assert {one.headers["newkind-revision"] for one in replies} == {model.revision} != {first}
    [pooled] = get(client, "pool", label="money", since="2026-03-01", until="2026-03-02")
    assert (pooled["item"], pooled["revision"]) == (REFUND, first)
    assert get(client, "pool", label="money", search="parcel") == []


def test_drift_shows_in_traffic_and_metrics(client):
    def metrics():
        return {
            (one.name, *one.labels.values()): one.value
            for family in text_string_to_metric_families(client.get("/metrics").text)
            for one in family.samples
        }

    made = post(client, "predict", items=[PARCEL, REFUND, "what a sunset"])["predictions"]
    seen = metrics()
    assert seen["newkind_class_predictions_total", "refund"] == 1
    known = sum(one["confidence"] for one in made[:2])
    assert seen["newkind_confidence_sum", "known"] == pytest.approx(known, abs=1e-3)
    counts = {one["label"]: one["items"] for one in get(client, "traffic/classes")}
    assert counts == {"late_delivery": 1, "refund": 1, None: 1}
    drift = client.get("/v1/drift")
    assert "pool/questions" in drift.json()["lines"][-1]
    assert "()" not in drift.text
    post(client, "forget", name="refund", erase=True)
    assert ("newkind_class_predictions_total", "refund") not in metrics()
