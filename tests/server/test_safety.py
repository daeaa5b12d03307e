import http.client
import re

import pytest
import schemathesis
from hypothesis import given, settings
from PIL import Image
from schemathesis import GenerationMode

from newkind import InputError
from newkind.server import Tokens, gate, hosting

FULL, PREDICT = "full-token-for-the-tests", "predict-token-for-the-tests"
OPEN = {"/health"}
FOR_PREDICTING = {"/v1/predict", "/model/parse", "/", "/metrics"}


def routes(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            yield method, path.format(id=1, purpose="learn", among="pool", number=1)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "other.example"},
        {"X-Forwarded-For": "127.0.0.2"},
        {"Host": "localhost.other.example:8000"},
    ],
)
def test_another_site_is_refused_on_every_route(client, model, headers):
    for method, path in list(routes(client)):
        reply = client.request(method, path, headers=headers, json={})
        assert reply.status_code == 403, path
        assert "access-control-allow-origin" not in reply.headers
    assert [change.state for change in model.history()] == ["undoable"]


def test_another_site_may_link_to_the_page_but_not_frame_it(client):
    headers = {"Sec-Fetch-Site": "cross-site"}
    assert (
        "frame-ancestors 'none'"
        in client.get("/", headers=headers).headers["content-security-policy"]
    )
    assert client.get("/v1/examples", headers=headers).status_code == 403


def test_each_route_needs_its_token(model, serve):
    client = serve(model, tokens=Tokens(FULL, PREDICT))
    for method, path in list(routes(client)):
        nobody, wrong, predictor = (
            client.request(method, path, headers=headers, json={"text": "hi"}).status_code
            for headers in ({}, bearer("wrong"), bearer(PREDICT))
        )
        assert nobody == wrong == (200 if path in OPEN else 401), path
        assert (predictor in (401, 403)) == (path not in OPEN | FOR_PREDICTING), path
    assert client.get("/v1/examples", headers=bearer(FULL) | {"Host": "nk.example"}).is_success
    assert client.post("/model/parse", json={"text": "hi", "token": PREDICT}).is_success


def test_other_addresses_and_weak_tokens_are_refused():
    with pytest.raises(InputError, match="needs a token"):
        hosting.listen("0.0.0.0", 0, Tokens())
    with pytest.raises(InputError, match="at least 16"):
        Tokens("secret")
    with pytest.raises(InputError, match="must differ"):
        Tokens(FULL, FULL)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "body"),
        (b"\xff\xfe\xfd", 400, "body"),
        (b"{}", 422, "items: Field required"),
        (b'{"items": "one"}', 422, "items: Input should be a valid list"),
        (b'{"items": [7]}', 422, "items.0"),
        (b'{"items": ["\\ud800"]}', 422, "nicode"),
        (b'{"items": ["a"], "ids": [1, 2]}', 422, "1 items but 2 ids"),
        (b'{"items": ["a"], "times": [NaN]}', 422, "times"),
        (b'{"items": [], "colect": false}', 422, "colect"),
        (b'{"items": ["%s"]}' % (b"a" * (2**20 + 1)), 422, "limit of 1,048,576"),
        (b'{"items": [%s""]}' % (b'"",' * 10_000), 422, "at most 10000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_malformed_request_is_told_the_cause(blank, serve, body, status, cause):
    headers = {"Content-Type": "application/json"}
    reply = serve(blank).post("/v1/predict", content=body, headers=headers)
    assert reply.status_code == status
    assert cause in reply.json()["error"]


def test_a_form_is_not_taken_for_json(client):
    assert client.post("/v1/forget", content=b'{"name": "late_delivery"}').status_code == 415


def test_an_oversized_body_is_refused_before_it_is_sent(client):
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)
    connection.request("POST", "/v1/predict", headers={"Content-Length": str(1 << 40)})
    reply = connection.getresponse()
    assert (reply.status, b"16 MiB" in reply.read()) == (413, True)
    connection.close()


def test_a_body_of_no_declared_length_is_counted(client):
    chunks = (b" " * 2**20 for _ in range((gate.LARGEST_BODY >> 20) + 1))
    assert client.post("/v1/predict", content=chunks).status_code == 413


def test_no_request_names_a_path(client, model, table):
    file = table("private.csv", ["text", "label"], ["private words", "private"])
    reply = client.post("/v1/files/learn", params={"name": str(file)}, content=b"")
    assert reply.status_code == 422
    assert "upload.csv" not in reply.json()["error"]
    assert client.post("/v1/rebuild", json={"encoder": str(file.parent)}).status_code == 422
    assert client.get("/page/%2e%2e/app.py").status_code == 404
    assert "private" not in model.classes


@pytest.mark.parametrize("purpose", ["learn", "collect"])
def test_a_table_of_picture_paths_is_not_followed(blank, serve, table, tmp_path, purpose):
    Image.new("RGB", (32, 32)).save(photo := tmp_path / "private.png")
    body = table("in.csv", ["image", "label"], [photo, "private"]).read_bytes()
    reply = serve(blank).post(f"/v1/files/{purpose}?name=in.csv", content=body)
    assert (reply.status_code, blank.encoder) == (422, None)


def test_schemathesis_finds_no_server_error(client, model, proposals):
    schema = schemathesis.openapi.from_url(f"{client.base_url}/openapi.json")
    checks = [schemathesis.checks.not_a_server_error]
    operations = [one.ok() for one in schema.get_all_operations()]
    assert len(operations) > 30
    # Those that empty the model come last, so that the others meet a full one.
    emptying = ("/v1/discover", "/v1/pool", "/v1/pool/expire", "/v1/forget", "/v1/undo")
    for operation in sorted(operations, key=lambda one: one.path in emptying):
        # A valid rebuild would fetch a second encoder.
        modes = [GenerationMode.NEGATIVE] if operation.path == "/v1/rebuild" else GenerationMode
        for mode in modes:
            if mode.is_negative and not (operation.body or operation.query):
                continue

            @settings(max_examples=8)
            @given(operation.as_strategy(mode))
            def run(case):
                case.call_and_validate(checks=checks)

            run()


@pytest.mark.parametrize(
    ("name", "body", "query", "remedy"),
    [
        ("two.csv", b"text,label\nhello,hi\n", "&text=label&label=label", "the text option"),
        ("none.csv", b"text\nhello there\n", "", "discover"),
        ("cut.parquet", b"PAR1 and no more", "", "cut.parquet"),
        ("cut.xlsx", b"PK\x03\x04 and no more", "", "cut.xlsx"),
        ("cut.png", b"\x89PNG\r\n\x1a\n", "", "cut.png"),
    ],
)
def test_an_upload_is_refused_in_the_terms_of_http(blank, serve, name, body, query, remedy):
    cause = serve(blank).post(f"/v1/files/learn?name={name}{query}", content=body).json()["error"]
    assert remedy in cause
    assert not re.search(r"--|=|\(\)|newkind|upload\.", cause)
