"""The resource that the locks guard: a fenced counter for each, on a Unix socket that no fault touches."""
import socket
import threading
from collections import defaultdict
from pathlib import Path

from history import History


class FencedCounters:
    def __init__(self, path: Path, history: History) -> None:
        self.path = path
        self.written_at: dict[str, int] = defaultdict(int)  # By worker.
        self._history = history
        self._values: dict[str, int] = defaultdict(int)
        self._fences: dict[str, int] = defaultdict(int)
        self._mutex = threading.Lock()
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(str(path))
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with connection:
            try:
                while request := connection.recv(256):
                    with self._mutex:
                        reply = self._answer(*request.decode().split())
                    connection.send(reply.encode())
            except ConnectionError:
                pass  # The worker was killed.

    def _answer(self, verb: str, worker: str, lock: str, token: str, value: str = "") -> str:
        if int(token) < self._fences[lock]:
            self._history.record("refused", who=worker, lock=lock, token=int(token), detail=verb)
            return "refused"
        # A read raises the fence too, or a stale write could land between it and its own write.
        self._fences[lock] = int(token)
        if verb == "write":
            self._values[lock] = int(value)
            at = self._history.record("write", who=worker, lock=lock, token=int(token), value=int(value))
            self.written_at[worker] = at
        return str(self._values[lock])
