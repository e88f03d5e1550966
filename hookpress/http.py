"""waitress, with slow and greedy clients kept from crowding out the sender, and a gentle stop."""

import logging
import signal
import socket
import time
from collections.abc import Callable
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer

from store import limits
from store.errors import Problem

_THREADS = 32  # deliveries wait for their build, and a ping must still find one free
_CONNECTIONS = 200
_UNFINISHED_BYTES = 8 * limits.BODY_BYTES
_PIPELINED = 4
_STOP_SECONDS = 15


class _Channel(HTTPChannel):
    server: "Server"
    unfinished = 0
    """The bytes so far of a request that is still arriving."""

    def received(self, data: bytes) -> bool:
        result = super().received(data)
        self.unfinished = self.unfinished + len(data) if self.request else 0
        if len(self.requests) > _PIPELINED:
            self.will_close = True
        if self.unfinished > 65536:
            self.server.limit_memory()
        return result


class Server(TcpWSGIServer):
    channel_class = _Channel

    def __init__(self, app: Callable[..., Any], host: str, port: int) -> None:
        try:
            family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
            listener = socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            fix = "stop the program that listens there, or choose another --host or --port"
            raise Problem(f"{host}:{port}", error.strerror, fix) from None
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._stopping = False
        super().__init__(
            app,
            self._sockets,
            _sock=listener,
            bind_socket=False,
            sockinfo=(family, listener.type, listener.proto, listener.getsockname()),
            threads=_THREADS,
            connection_limit=10 * _CONNECTIONS,  # never reached, so it never stops accepting
            channel_timeout=30,
            cleanup_interval=5,
            recv_bytes=65536,
            max_request_header_size=32768,
            max_request_body_size=limits.BODY_BYTES + 1,
            inbuf_overflow=2 * limits.BODY_BYTES,  # so that no stranger's bytes reach the disk
            outbuf_high_watermark=1 << 40,  # so that no thread waits for a slow reader
            log_socket_errors=False,
            ident="hookpress",
        )
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"

    def _channels(self) -> list[_Channel]:
        return [each for each in self._sockets.values() if isinstance(each, _Channel)]

    def handle_accept(self) -> None:
        # The sender's request arrives at once, so the oldest waiting connection is not its.
        channels = self._channels()
        waiting = [channel for channel in channels if not channel.requests]
        if len(channels) >= _CONNECTIONS and waiting:
            min(waiting, key=lambda channel: channel.creation_time).handle_close()
        super().handle_accept()

    def limit_memory(self) -> None:
        channels = self._channels()
        if sum(channel.unfinished for channel in channels) > _UNFINISHED_BYTES:
            largest = max(channels, key=lambda channel: channel.unfinished)
            largest.handle_close()

    def _poll(self, seconds: float) -> None:
        wasyncore.loop(seconds, use_poll=True, map=self._sockets, count=1)

    def serve(self) -> None:
        """Until SIGTERM or Ctrl-C. The requests in hand are then finished."""

        def stop(number: int, frame: object) -> None:
            self._stopping = True
            signal.signal(number, signal.SIG_DFL)  # a second one ends it at once

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        while not self._stopping:
            self._poll(0.2)
        self._poll(0)
        wasyncore.dispatcher.close(self)  # the listening socket alone
        self._poll(0)
        deadline = time.monotonic() + _STOP_SECONDS
        while time.monotonic() < deadline and any(
            channel.requests or channel.request or channel.total_outbufs_len
            for channel in self._channels()
        ):
            self._poll(0.05)
