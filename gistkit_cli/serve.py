"""`gistkit serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from . import options
from .terminal import quiet_loading


@options.summarizing
def serve(
    summarizer: options.Summarizer,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    key: Annotated[
        str | None,
        Option("--key", metavar="KEY", envvar="GISTKIT_SERVER_KEY", help="A bearer key to ask for."),
    ] = None,
    no_key: Annotated[bool, Option("--no-key", help="Serve other machines without a key.")] = False,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name to answer to, as behind a proxy. May be repeated."),
    ] = None,
    max_megabytes: Annotated[int, Option(min=1, metavar="N", help="The largest request.")] = 25,
    queue: Annotated[
        int, Option(min=1, metavar="N", help="The most inputs that are accepted at a time.")
    ] = 64,
) -> None:
    """Keep the models warm behind an HTTP API and a page."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise ValueError("To serve, install the server: pip install 'gistkit[serve]'")
    from gistkit import serving

    rules = serving.Rules(tuple(allow_host) if allow_host else None, key, max_megabytes)
    with serving.listen(host, port, public=bool(key) or no_key) as listener, quiet_loading():
        service = serving.Service(summarizer.router, summarizer.request, summarizer.batch_size, queue)
        serving.run(service, listener, rules)
