"""Clients that stall, and a proxy in front."""

import http.client
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from gistkit.serving import Rules

TEXT = "The council closed the old bridge. Repairs will cost 4 million pounds."
NGINX = """daemon off; master_process off; pid pid; events {}
http {
    access_log off;
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d; scgi_temp_path e;
    server { listen 127.0.0.1:%d; location / { proxy_pass %s; proxy_set_header Host $host; } }
}"""


def stalled_upload(served, path="/", kind="application/json"):
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=60)
    connection.request("POST", path, b"t", {"Content-Type": kind, "Content-Length": "100"})
    return connection


@pytest.mark.parametrize("route", [(), ("/card", "application/x-www-form-urlencoded")])
def test_a_stalled_upload_gives_up_its_place(serve, monkeypatch, route):
    served = serve(capacity=1)
    with monkeypatch.context() as patch:
        patch.setattr("gistkit.serving.guard.STALL_SECONDS", 0.05)
        assert stalled_upload(served, *route).getresponse().status == 408
    assert served.post(TEXT).status_code == 200


def test_shutdown_waits_for_accepted_work_but_not_for_a_stalled_upload(serve, monkeypatch):
    monkeypatch.setattr("gistkit.serving.running.GRACE_SECONDS", 1)
    monkeypatch.setattr("gistkit.serving.guard.STALL_SECONDS", 600)
    served = serve()
    served.open.clear()
    stalled = stalled_upload(served)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(served.post, TEXT)
        assert served.started.wait(60)
        served.server.should_exit = True
        served.thread.join(1.5)
        served.open.set()
        assert answer.result().status_code == 200
    served.thread.join(60)
    stopped = not served.thread.is_alive()
    stalled.close()
    assert stopped


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_behind_nginx(serve, tmp_path):
    served = serve(rules=Rules(hosts=("summaries.example",)))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX % (port, served.url))
    transport, site = httpx2.HTTPTransport(retries=6), f"summaries.example:{port}"
    with (
        subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", transport=transport, timeout=60) as client,
    ):
        try:
            assert client.get("/health").status_code == 200
            for origin, status in ((site, 200), (f"other.example:{port}", 403)):
                headers = {"Host": site, "Origin": f"http://{origin}"}
                assert client.post("/card", data={"text": TEXT}, headers=headers).status_code == status
        finally:
            nginx.terminate()
