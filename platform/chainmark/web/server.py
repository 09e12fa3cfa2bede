"""A web process: Uvicorn on a socket that its parent holds."""

import asyncio
import socket
import sys
from collections.abc import Sequence
from functools import partial
from multiprocessing.connection import Connection

import uvicorn
from django.core.wsgi import get_wsgi_application
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from chainmark.celery import send_bulk_tasks_to
from chainmark.processes import allow_many_connections
from chainmark.web.gateway import PATIENCE, Gateway

# Students keep their connections open between requests, and a whole class may connect at once.
BACKLOG = 4096
MAX_HEADER_BYTES = 64 * 1024


def listen(host: str, port: int, processes: int) -> list[socket.socket]:
    """A socket for each process. On one shared socket, the first to wake takes a whole burst of
    connections, and a proxy then keeps using them while the other processes idle."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    bind = partial(socket.create_server, family=family, backlog=BACKLOG)
    first = bind((host, port))  # which fails if another server has the port
    if sys.platform != "linux":  # only Linux deals connections out among sockets
        return [first] * processes
    port = first.getsockname()[1]
    first.close()
    listeners = [bind((host, port), reuse_port=True) for _ in range(processes)]
    for listener in listeners:
        # Connections inherit this, and Linux then drops one whose client has stopped reading.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, PATIENCE * 1000)
    return listeners


def serve(listener: socket.socket, bulk_tasks: Sequence[Connection]) -> None:
    allow_many_connections()
    send_bulk_tasks_to(bulk_tasks)
    config = uvicorn.Config(
        Gateway(get_wsgi_application()),
        http=BoundedHeaders,
        ws="none",
        lifespan="off",
        backlog=BACKLOG,
        timeout_keep_alive=PATIENCE,
        timeout_graceful_shutdown=5,
        proxy_headers=False,  # the rate limits count the proxies themselves
        server_header=False,
        log_config=None,
        log_level="error",
        access_log=False,
    )
    uvicorn.Server(config).run([listener])


class BoundedHeaders(HttpToolsProtocol):
    """Uvicorn would take a request's headers at any length, and wait for them for ever."""

    _header_bytes: int | None = 0  # None during a body
    _header_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._hang_up = transport.abort
        self._await_headers()

    def data_received(self, data: bytes) -> None:
        if self._header_bytes is not None:
            self._header_bytes += len(data)
            self._await_headers()
        super().data_received(data)
        if (self._header_bytes or 0) > MAX_HEADER_BYTES:
            self._hang_up()

    def on_headers_complete(self) -> None:
        if self._header_timer:
            self._header_timer.cancel()
        self._header_bytes = self._header_timer = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()

    def _await_headers(self) -> None:
        if not self._header_timer:
            self._header_timer = asyncio.get_running_loop().call_later(PATIENCE, self._hang_up)
