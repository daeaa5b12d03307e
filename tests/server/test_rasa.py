import json
import logging
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest

from newkind import InputError
from newkind.server import EntityServer, Tokens, entities

KNOWN, STRANGE = "my parcel still has not arrived", "what is the capital of Peru"
SECRET = "the-bots-own-secret"
PARCEL = {"entity": "thing", "value": "parcel", "start": 3, "end": 9, "role": "late"}


def parse(client, text, **more):
    message = {"text": text, "message_id": "m1", "token": None} | more
    return client.post("/model/parse", json=message).raise_for_status().json()


def pooled(client):
    client.post("/v1/pool/expire", json={"days": 100_000})  # a change waits for the collector
    return sorted((one["item"], one["id"]) for one in client.get("/v1/pool").json())


@pytest.fixture
def nlu(monkeypatch):
    """A mock of the bot's NLU server. `reply` gives the status and the body for a request."""
    monkeypatch.setattr(entities, "TIMEOUT", 60)
    found = json.dumps({"intent": {"name": "other"}, "entities": [PARCEL]})
    mock = SimpleNamespace(requests=[], found=found, reply=lambda body: (200, found))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            mock.requests.append((self.path, body, self.headers["authorization"]))
            status, content = mock.reply(body)
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(content.encode())

        def log_message(self, *parts):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        mock.address = f"http://127.0.0.1:{server.server_port}"
        yield mock
        server.shutdown()


def test_intents_and_the_fallback(client):
    reply = parse(client, KNOWN)
    assert (reply["text"], reply["entities"]) == (KNOWN, [])
    assert reply["intent"] == reply["intent_ranking"][0]
    assert reply["intent"]["name"] == "late_delivery"
    assert parse(client, STRANGE)["intent_ranking"][0] == parse(client, "")["intent"]
    # As Rasa's docs send it: curl -d, which calls it a form.
    bare = client.post("/model/parse", content=json.dumps({"text": STRANGE}))
    assert bare.json()["intent"] == {"name": "nlu_fallback", "confidence": 1}


def test_payloads_are_obeyed_and_never_pooled(model, serve, nlu):
    model.rename("late_delivery", "late delivery")
    client = serve(model, entity_server=EntityServer(nlu.address))
    for text, name, confidence, found in [
        ("/restart", "restart", 1, []),
        (" /session_start\n", "session_start", 1, []),
        ("/late delivery", "late delivery", 1, []),
        ("/affirm@0.25", "affirm", 0.25, []),
        ('/pay{"a": 1e999}', "pay", 1, [None]),
        ('/pay{"a": ' + "[" * 190 + "]" * 190 + "}", "pay", 1, [json.loads("[" * 189 + "]" * 189)]),
        ("/affirm@7", "affirm", 1, []),
        ('/pay {"sum": 5, "to": ["Jo", "Zoë"]}', "pay", 1, [5, "Jo", "Zoë"]),
        ('/new order@.5{\n"a": {"b": null}}', "new order", 0.5, [{"b": None}]),
        *((f'/pay{{"a": {bad}}}', "pay", 1, []) for bad in ("", "NaN", r'"\ud83d"', "[" * 999)),
    ]:
        reply = parse(client, text)
        assert reply["intent_ranking"] == [{"name": name, "confidence": confidence}]
        assert [one["value"] for one in reply["entities"]] == found
    [entity] = parse(client, '/inform{"city": "Oslo"}')["entities"]
    assert entity == {"entity": "city", "value": "Oslo", "start": 7, "end": 23}
    flood = {"text": "/a" + json.dumps({"b": [0] * 1001})}
    assert "limit of 1,000" in client.post("/model/parse", json=flood).json()["error"]
    assert pooled(client) == nlu.requests == []

    for text in ("/var is full of penguins", "/usr/bin/env", "/"):
        assert len(parse(client, text)["intent_ranking"]) > 1


def test_a_retrieval_intent_names_its_response(model, serve):
    other, deep = [name for name in model.classes if name != "late_delivery"][:2]
    model.rename("late_delivery", "faq/late")
    model.rename(other, "faq/other")
    model.rename(deep, "a/b/c")
    client, [own] = serve(model), model.predict([KNOWN])
    reply = parse(client, KNOWN)
    names = [one["name"] for one in reply["intent_ranking"]]
    assert (names[0], names.count("faq"), names.count("a/b/c")) == ("faq", 1, 1)
    selector = reply["response_selector"]
    assert selector["all_retrieval_intents"] == ["faq"]
    assert selector["faq"]["response"] == {
        "intent_response_key": "faq/late",
        "utter_action": "utter_faq/late",
        "confidence": pytest.approx(own.confidence, abs=1e-4),
    }
    keys = [one["intent_response_key"] for one in selector["faq"]["ranking"]]
    assert keys == ["faq/late", "faq/other"]
    button = parse(client, "/faq/other")
    assert button["intent"]["name"] == "faq"
    assert button["response_selector"]["faq"]["response"]["utter_action"] == "utter_faq/other"


def test_an_id_may_be_a_number_or_a_senders(client):
    sent = [("do owls sleep", "ann"), ("is Mars red", 7), (STRANGE, "ann")]
    for text, sender in sent:
        parse(client, text, message_id=sender)
    assert pooled(client) == sent
    client.post("/v1/forget", json={"ids": ["ann"]}).raise_for_status()
    assert pooled(client) == [sent[1]]


def test_entities_are_fetched_while_the_intent_is_predicted(model, serve, nlu, monkeypatch):
    both, answer = threading.Barrier(2, timeout=30), model.answer

    def meet(value):
        both.wait()
        return value

    monkeypatch.setattr(model, "answer", lambda *given, **named: meet(answer(*given, **named)))
    nlu.reply = lambda body: meet((200, nlu.found))
    ours = "newkinds-own-token-for-the-bot"
    server = EntityServer(f"{nlu.address}/nlu/", SECRET)
    client = serve(model, entity_server=server, tokens=Tokens(predict=ours))
    assert client.post("/model/parse", json={"text": KNOWN}).status_code == 401
    reply = parse(client, KNOWN, token=ours)
    assert (reply["intent"]["name"], reply["entities"]) == ("late_delivery", [PARCEL])
    assert nlu.requests == [(f"/nlu/model/parse?token={SECRET}", {"text": KNOWN}, None)]


def test_without_its_entities_a_message_still_gets_its_intent(model, serve, nlu, caplog):
    caplog.set_level(logging.INFO)
    client = serve(model, entity_server=EntityServer(nlu.address, SECRET))
    failures = {
        (401, SECRET): "NEWKIND_RASA_TOKEN",
        (404, ""): "--enable-api",
        (307, ""): "replied 307",
        (200, f"<p>{SECRET}"): "not Rasa's",
        (200, '{"entities": [{"value": 1}]}'): "not Rasa's",
    }
    for failure, cause in failures.items():
        nlu.reply = lambda body, failure=failure: failure
        reply = parse(client, KNOWN)
        assert (reply["intent"]["name"], reply["entities"]) == ("late_delivery", [])
        assert cause in [one for one in caplog.records if one.name == "newkind"][-1].message
    nlu.reply = lambda body: (200, nlu.found)
    assert parse(client, KNOWN)["entities"] == [PARCEL]
    assert len(nlu.requests) == len(failures) + 1
    assert f"newkind_entity_failures_total {len(failures)}.0" in client.get("/metrics").text
    assert SECRET not in caplog.text
    assert KNOWN not in caplog.text


@pytest.mark.parametrize(("listens", "cause"), [(False, "cannot be reached"), (True, "no reply")])
def test_a_server_that_is_down_or_silent(model, serve, caplog, monkeypatch, listens, cause):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if listens:
            own.listen()
            monkeypatch.setattr(entities, "TIMEOUT", 0.05)
        server = EntityServer(f"http://127.0.0.1:{own.getsockname()[1]}", SECRET)
        assert parse(serve(model, entity_server=server), KNOWN)["entities"] == []
    assert cause in caplog.text
    assert SECRET not in caplog.text


def test_a_server_that_leads_back_is_asked_once(model, serve, nlu, monkeypatch):
    monkeypatch.setattr(entities, "TIMEOUT", 1)
    client = serve(model, entity_server=EntityServer(nlu.address))
    nlu.reply = lambda body: (200, client.post("/model/parse", json=body).text)
    assert parse(client, KNOWN)["intent"]["name"] == "late_delivery"
    assert len(nlu.requests) == 1


@pytest.mark.parametrize(
    "address",
    [
        *(
            "",
            "localhost:5006",
            "ftp://localhost",
            "http://",
            "http://a:b",
            "http://localhost:99999",
        ),
        *(f"http://localhost?token={SECRET}", f"http://me:{SECRET}@localhost"),
    ],
)
def test_a_wrong_address_is_refused_and_not_repeated(address):
    with pytest.raises(InputError, match="the Rasa server's address") as refusal:
        EntityServer(address)
    assert SECRET not in str(refusal.value)


def test_the_command_takes_the_address_and_the_token(python, model, path, nlu):
    arguments = "serve", path, "--port", 0, "--rasa-entities", nlu.address
    process = python("from newkind.cli import main; main()", *arguments, NEWKIND_RASA_TOKEN=SECRET)
    try:
        said = ""
        while "entities" not in said and process.poll() is None:
            said += process.stderr.readline()
        with httpx.Client(base_url=re.search(r"http://\S+", said)[0], timeout=60) as client:
            assert parse(client, KNOWN)["entities"] == [PARCEL]
    finally:
        process.kill()
    assert nlu.requests[0][0] == f"/model/parse?token={SECRET}"
    assert SECRET not in said + process.communicate()[1]
