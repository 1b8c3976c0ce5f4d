import threading
from contextlib import ExitStack

import httpx2
import pytest
import uvicorn
from tiny import tiny_model
from tiny.judges import Doubting

from gistkit.pipelines.routing import Router
from gistkit.serving import Rules, Service, create_app, listen
from gistkit.serving.running import Server


class Served:
    """A real server on loopback. `batches` has the size of each; while `open` is clear, they are held up."""

    def __init__(self, service, rules):
        self.service, self.batches = service, []
        self.open, self.started = threading.Event(), threading.Event()
        self.open.set()
        work = service.queue.work

        def watched(jobs):
            self.batches.append(len(jobs))
            self.started.set()
            assert self.open.wait(60)
            return work(jobs)

        service.queue.work = watched
        listener = listen("127.0.0.1", 0)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.server = Server(uvicorn.Config(create_app(service, rules), log_config=None), service)
        self.thread = threading.Thread(target=self.server.run, args=([listener],))
        self.thread.start()
        self.client = httpx2.Client(base_url=self.url, timeout=60, trust_env=False)

    def post(self, inputs, **parameters):
        return self.client.post("/", json={"inputs": inputs, "parameters": parameters})

    def wait_for(self, pending):
        for _ in range(3000):
            if self.client.get("/health").json() == {"status": "ok", "pending": pending}:
                return
            threading.Event().wait(0.01)
        pytest.fail(f"The queue never held {pending}.")

    def close(self):
        self.open.set()
        self.client.close()
        self.server.should_exit = True
        self.thread.join()


@pytest.fixture
def serve(monkeypatch):
    """Starts a server with a tiny model. Its checker doubts any sentence with "never" in it."""
    monkeypatch.setattr("gistkit.grounding.meaning.load_encoder", lambda device, name: None)
    with ExitStack() as stack:

        def start(model_type="bert_ext", rules=None, extractor="lead", method=None, **settings):
            model, processor = tiny_model(model_type) if model_type else (None, None)
            router = Router(
                method, model, processor=processor, extractor=extractor, checker=Doubting("never")
            )
            served = Served(Service(router, **settings), rules or Rules())
            stack.callback(served.close)
            return served

        yield start
