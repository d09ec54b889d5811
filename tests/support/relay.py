"""A TCP relay on loopback, which a test can cut like a cable."""

import socket
import threading
from contextlib import suppress


class Relay:
    """While it is cut, nothing passes and no connection is closed."""

    def __init__(self, port):
        self._to = ("127.0.0.1", port)
        self._whole = threading.Event()
        self._whole.set()
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.port = self._sockets[0].getsockname()[1]
        _in_background(self._accept)

    def cut(self):
        self._whole.clear()

    def mend(self):
        self._whole.set()

    def close(self):
        self.mend()
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._sockets.append(near := self._sockets[0].accept()[0])
                self._sockets.append(far := socket.create_connection(self._to))
                _in_background(self._carry, near, far)
                _in_background(self._carry, far, near)

    def _carry(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(2**16)) and self._whole.wait():
                sink.sendall(data)
        self._whole.wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def _in_background(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()
