"""The HTTP API, against a real server on loopback."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import pytest
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError
from tiny.bases import RECORDS

from gistkit.api import SummarizationPipeline
from gistkit.request import Request
from gistkit.serving import Rules

TEXT = "The bridge shut on Monday. Ferries sail hourly. Tolls begin soon. Oysters breed there."
JSON = {"Content-Type": "application/json"}


def refusal(response):
    return response.status_code, response.json()["error"]


def test_the_hubs_client_works_unchanged(serve):
    served = serve("guided_moe", Rules(key="sesame"))
    client, text = InferenceClient(served.url, token="sesame"), RECORDS[0]["document"]
    [usual], [short] = (
        SummarizationPipeline(served.service.router)([text]),
        SummarizationPipeline(served.service.router)([text], max_length=12),
    )
    found = client.summarization(text)
    assert (found.summary_text, found.sentences) == (usual["summary_text"], usual["sentences"])
    options = {"generate_parameters": {"max_length": 12}, "clean_up_tokenization_spaces": True}
    assert client.summarization(text, **options).summary_text == short["summary_text"] != found.summary_text
    with pytest.raises(HfHubHTTPError, match="no text to summarize"):
        client.summarization(" ")


def test_a_request_overrides_the_servers_options_and_keeps_its_order(serve):
    served = serve(defaults=Request(sentences=1))
    inputs = ["It shut \ud800. Go.", {"documents": [{"text": TEXT, "date": "2024-03-04"}]}]
    for given, sentences in (({}, 1), ({"sentences": 2}, 2)):
        body = json.dumps({"inputs": inputs, "parameters": given})
        found = served.client.post("/", content=body, headers=JSON).json()
        assert found == SummarizationPipeline(served.service.router)(inputs, sentences=sentences)


def test_the_check_and_another_method_leave_out_defaults_that_are_not_theirs(serve):
    served = serve("guided_moe", defaults=Request(max_words=30, guidance_strength=1))
    summary = "Ferries sail hourly. The bridge never shut."
    [result] = served.post({"document": TEXT, "summary": summary}, method="check").json()
    assert [entry["verdict"] for entry in result["sentences"]] == ["supported", "unsupported"]
    assert (result["summary_text"], result["supported"]) == (summary, False)
    assert served.post(TEXT, method="extractive").json()[0]["method"] == "extractive"
    assert served.post(RECORDS[0]["document"], check=False).json()[0]["supported"] is None


def test_bad_input_is_refused_with_its_cause(serve):
    served = serve(capacity=4)
    for inputs, parameters, status, cause in [
        ("", {}, 400, "no text to summarize"),
        ([], {}, 400, "empty list"),
        ([TEXT, 3], {}, 400, "index 1: A record must be a text or a mapping, not int"),
        ({"body": TEXT}, {}, 400, 'neither "document"'),
        ([TEXT] * 5, {}, 413, "5 inputs, over the limit of 4"),
        (TEXT, {"max_words": 0}, 400, "max_words must be a whole number of at least 1"),
        (TEXT, {"max_words": "ten"}, 422, "parameters.max_words: Input should be a valid integer"),
        (TEXT, {"max_words": 10**400}, 422, "parameters.max_words: Input should be less"),
        (TEXT, {"guidance": 3}, 422, "parameters.guidance: Input should be a valid string"),
        (TEXT, {"guidance": ["Go."] * 101}, 400, "over the limit of 100 sentences"),
        (TEXT, {"num_beams": 2}, 400, "extractive method has no option num_beams"),
        (TEXT, {"generate_parameters": {"num_beams": 999}}, 422, "generate_parameters.num_beams: Input"),
        (TEXT, {"method": "abstractive"}, 400, "no model that writes"),
        (
            [{"document": TEXT, "summary": "Go."}, TEXT],
            {"method": "check"},
            400,
            "index 1: There is no summary",
        ),
    ]:
        found = refusal(served.post(inputs, **parameters))
        assert (found[0], cause in found[1]) == (status, True), found
    for body, headers, status, cause in [
        ("{", JSON, 422, "not valid JSON"),
        ("{}", JSON, 422, "inputs: Field required"),
        ('{"inputs": "Go.", "parameters": {"guidance_strength": NaN}}', JSON, 422, "guidance_strength"),
        (b"\xff\xfe\x00", JSON, 400, "parsing the body"),
        ('{"inputs": "Go."}', {"Content-Type": "text/plain"}, 415, "Content-Type: application/json"),
    ]:
        found = refusal(served.client.post("/", content=body, headers=headers))
        assert (found[0], cause in found[1]) == (status, True), found


def test_a_request_names_no_file_model_or_endpoint(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text(TEXT)
    served = serve()
    assert served.post("notes.txt").json()[0]["summary_text"] == "notes.txt"
    for name in ("model", "endpoint", "checker", "extractor", "index", "custom_generate", "search"):
        for parameters in ({name: "notes.txt"}, {"generate_parameters": {name: "notes.txt"}}):
            status, cause = refusal(served.post(TEXT, **parameters))
            assert (status, cause.endswith(f"{name}: the server has no such option.")) == (422, True)


def test_openapi_describes_every_option(serve):
    described = serve(rules=Rules(key="sesame")).client.get("/openapi.json").json()
    parameters = described["components"]["schemas"]["Parameters"]["properties"]
    left_out = [one.name for one in fields(Request) if not parameters.get(one.name, {}).get("description")]
    assert left_out == ["index", "search"]
    assert described["paths"].keys() == {"/", "/health"}
    assert described["paths"]["/"]["post"]["security"] == [{"HTTPBearer": []}]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "LOCALHOST:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "192.0.2.7:8000"}, 200),  # a health check by address
        ({"Host": "192.0.2.7.example"}, 403),
        # nginx's $host has no port.
        ({"Host": "localhost", "Origin": "https://localhost:8443", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "localhost", "Origin": "http://localhost:8080"}, 200),
        ({"Host": "localhost", "Origin": "https://localhost:3000", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "localhost", "Origin": "https://site.example:8443"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://site.example"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
        ({"Origin": "null"}, 403),
        ({"Authorization": "Bearer sesam"}, 401),
        ({"Authorization": "Bearer sésame".encode()}, 401),
        ({"Authorization": "sesame"}, 401),
    ],
)
def test_the_host_the_origin_and_the_key(serve, headers, status):
    client, headers = serve(rules=Rules(key="sesame")).client, {"Authorization": "Bearer sesame"} | headers
    assert client.post("/", json={"inputs": TEXT}, headers=headers).status_code == status
    assert client.post("/card", data={"text": TEXT}, headers=headers).status_code == status
    assert client.get("/health", headers=headers).status_code == (403 if status == 403 else 200)


def test_a_large_body_is_refused_before_it_is_sent(serve):
    served = serve(rules=Rules(max_megabytes=1))
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=60)
    connection.request("POST", "/", headers=JSON | {"Content-Length": str(2 << 20)})
    response = connection.getresponse()
    assert (response.status, b"limit of 1 MB" in response.read()) == (413, True)
    connection.close()
    unstated = served.client.post("/", content=iter([b" " * (1 << 20), b"{}"]), headers=JSON)
    assert refusal(unstated) == (413, "The request is over the server's limit of 1 MB.")


def test_waiting_requests_share_a_batch_and_get_their_own_results(serve):
    served = serve("guided_moe")
    texts = [record["document"] for record in RECORDS[:2]]
    asked = [(text, {"guidance": guide}) for text in texts for guide in (None, text.split(". ")[1])]
    asked += [(texts[0], {"max_words": 5}), ("Die Brücke wird für neun Monate gesperrt.", {"language": "de"})]
    alone = [served.post(text, **parameters).json() for text, parameters in asked]
    assert "error" in alone[-1]
    served.open.clear()
    served.started.clear()
    with ThreadPoolExecutor(8) as pool:
        pool.submit(served.post, TEXT)
        assert served.started.wait(60)
        together = [pool.submit(served.post, text, **parameters) for text, parameters in asked]
        served.wait_for(7)
        served.open.set()
    assert [future.result().json() for future in together] == alone
    assert sorted(served.batches[-2:]) == [1, 5]


def test_a_full_queue_refuses_and_a_caller_who_leaves_frees_a_place(serve):
    served = serve(capacity=3)
    served.open.clear()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(served.post, TEXT)
        assert served.started.wait(60)
        leaving = http.client.HTTPConnection("127.0.0.1", served.port)
        leaving.request("POST", "/", json.dumps({"inputs": [TEXT, TEXT]}), JSON)
        served.wait_for(3)
        refused = served.post(TEXT)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        leaving.close()
        served.wait_for(1)
        served.open.set()
    assert (first.result().status_code, served.batches) == (200, [1])


@pytest.mark.parametrize(("error", "status"), [(OSError("/private/model"), 502), (KeyError("/private"), 500)])
def test_the_servers_own_fault_stays_in_its_log_and_it_goes_on(serve, monkeypatch, caplog, error, status):
    served = serve()

    def failing(*arguments, **options):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(served.service.router, "run", failing)
        response = served.client.post("/", json={"inputs": TEXT}, headers={"Connection": "close"})
    assert (response.status_code, "private" in response.text) == (status, False)
    assert served.post(TEXT).status_code == 200
    assert "/private" in caplog.text


def test_an_upload_is_read_by_its_format_and_its_name_is_only_a_label(serve):
    client = serve().client
    card = client.post("/card", files={"files": ("../plans/a.md", b"# Plan\n\nIt **shut**.")}).text
    assert (">Plan</h3>" in card, ">a.md<" in card, "plans" in card) == (True, True, False)
    assert refusal(client.post("/card", files={"files": ("scan.png", b"x")}))[1].startswith(
        "scan.png is not a readable picture"
    )
    assert refusal(client.post("/card", data={"text": TEXT, "parameters": '{"model": "x"}'}))[0] == 422


def test_the_form_gets_a_late_refusal_as_a_line_and_a_caller_who_leaves_is_dropped(serve):
    served = serve()
    reply = served.client.post("/card", data={"text": TEXT, "parameters": '{"summary_language": "fr"}'})
    assert "follows no summary_language" in json.loads(reply.text.splitlines()[-1])["error"]
    served.open.clear()
    served.started.clear()
    with served.client.stream("POST", "/card", data={"text": TEXT}):
        assert served.started.wait(60)
        with served.client.stream("POST", "/card", data={"text": TEXT}) as waiting:
            assert json.loads(next(waiting.iter_lines())) == {"stage": "", "draft": "", "others": 1}
        served.wait_for(1)
