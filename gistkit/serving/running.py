"""The socket, and uvicorn on it."""

import asyncio
import ipaddress
import logging
import signal
import socket
from dataclasses import replace

import uvicorn

from .app import create_app
from .guard import LOOPBACK_HOSTS, Rules
from .service import Service

logger = logging.getLogger("gistkit")

GRACE_SECONDS = 5.0  # What clients get at shutdown to finish sending or reading, once no work is left.


class Server(uvicorn.Server):
    """uvicorn waits for stalled clients for ever, and its own time limit would drop accepted work too."""

    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self.queue = service.queue

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        closing, idle = asyncio.ensure_future(super().shutdown(sockets)), 0.0
        while not closing.done():
            await asyncio.wait([closing], timeout=0.1)
            idle = 0.0 if self.queue.pending else idle + 0.1
            if idle >= GRACE_SECONDS:
                for connection in [*self.server_state.connections]:
                    connection.transport.abort()
        await closing


def listen(host: str, port: int, *, public: bool = False) -> socket.socket:
    """Take the port, which is best done before the models load. Callers wait until the server runs.

    An address that other machines can reach is refused, unless the server is meant to be `public`.
    """
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not public and not ipaddress.ip_address(address[0]).is_loopback:
            raise ValueError(
                f"Anyone who can reach {host} could use the server: "
                "set a key with GISTKIT_SERVER_KEY or --key, or pass --no-key."
            )
        listener = socket.create_server(address[:2], family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise OSError(f"Cannot listen on {host}, port {port}: {cause}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does so only for its own sockets
    return listener


def run(service: Service, listener: socket.socket, rules: Rules) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish what was accepted.

    On loopback the server answers to its own names and `rules.hosts`. Elsewhere, without those, to any name.
    """
    address, port = listener.getsockname()[:2]
    own, local = f"[{address}]" if ":" in address else address, ipaddress.ip_address(address).is_loopback
    if local or rules.hosts:
        rules = replace(rules, hosts=(*LOOPBACK_HOSTS, *(rules.hosts or ())))
    if not local and not rules.key:
        logger.warning("The server has no key, so anyone who can reach this machine can use it.")
    service.warm()
    server = Server(uvicorn.Config(create_app(service, rules), log_level="warning", ws="none"), service)
    # When it has finished, uvicorn raises the signal again, which would make a clean end look like a kill.
    before = signal.signal(signal.SIGTERM, server.handle_exit)
    logger.info(f"Serving on http://{own}:{port}")
    try:
        server.run([listener])
    finally:
        signal.signal(signal.SIGTERM, before)
