"""A TCP relay on loopback, which a test can cut like a cable."""

import socket
import threading
import time
from contextlib import suppress


class Relay:
    """While it is cut, nothing passes and no connection is closed."""

    def __init__(self, port, delay=0):
        self._delay = delay  # seconds, for all that a client sends
        self.last_words = (
            None  # a client that sends these bytes is hung up on once they have passed
        )
        self._to = ("127.0.0.1", port)
        self._whole = threading.Event()
        self._whole.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._open = set()
        self.port = self._listener.getsockname()[1]
        _in_background(self._accept)

    def cut(self):
        self._whole.clear()

    def mend(self):
        self._whole.set()

    def hang_up(self):
        _shut(*self._open.copy())

    def close(self):
        self.mend()
        _shut(self._listener)
        self._listener.close()
        self.hang_up()

    def _accept(self):
        with suppress(OSError):
            while True:
                _in_background(self._serve, self._listener.accept()[0])

    def _serve(self, near):
        with near, suppress(OSError), socket.create_connection(self._to) as far:
            self._open.update([near, far])
            answers = _in_background(self._carry, far, near)
            self._carry(near, far, is_client=True)
            answers.join()
            self._open.difference_update([near, far])

    def _carry(self, source, sink, is_client=False):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(2**16)) and self._whole.wait():
                if is_client and (words := self.last_words) and words in data:
                    _shut(source)
                if is_client and self._delay:
                    time.sleep(self._delay)
                sink.sendall(data)
        self._whole.wait()
        _shut(sink)


def _shut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


def _in_background(function, *args):
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread
