"""A client of one broker, written from docs/protocol.md alone to show that the page is enough.

It has exclusive locks with no TTL, and no thread: it makes progress only inside `run_until`.
"""

import itertools
import os
import time
from dataclasses import dataclass

import msgpack
import zmq

VERSION = 1
REQUESTS, OPEN, LEAVE, STATUS = 1, 2, 3, 4
EVENTS, OPENED, REFUSED, REPORT, ANSWER = 1, 2, 3, 4, 5
ACQUIRE, RELEASE, LIST_HOLD, LIST_WAIT, ATTACH = 1, 2, 8, 9, 10
GRANTED, QUEUED, DENIED, LOST = 1, 2, 3, 4
NOT_PRIMARY, WRONG_EPOCH, UNKNOWN_SESSION, EVICTED = 8, 9, 10, 11
REPEAT_AFTER = 250_000
REQUESTS_PER_FRAME = 256


class Refusal(Exception):
    pass


class SessionLost(Exception):
    pass


@dataclass
class Claim:
    id: int
    name: str
    since: int
    rank: int = 0
    token: int = 0
    over: bool = False


def now():
    return time.monotonic_ns() // 1000


def padded(fields, *defaults):
    """Fills in the fields that were left out, and drops those that are unknown."""
    return (*fields[:len(defaults)], *defaults[len(fields):])


class Client:
    def __init__(self, address, label, timeout_seconds):
        self.epoch = None
        self.session = 0
        self.lease = 0
        self._label = label
        self._timeout = int(timeout_seconds * 1e6)
        self._secret = os.urandom(16)
        self._numbers = itertools.count(1)
        self._open_call = next(self._numbers)
        self._leave_call = 0
        self._left = False
        self._claims = {}
        self._heard = self._asked = self._beat = 0
        self._socket = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.connect(address)

    def open(self):
        self.run_until(lambda: self.session)

    def ask(self, name):
        claim = Claim(next(self._numbers), name, since=now())
        self._claims[claim.id] = claim
        self._request([ACQUIRE, claim.id, [name]])
        return claim

    def acquire(self, name):
        claim = self.ask(name)
        self.run_until(lambda: claim.token)
        return claim

    def holds(self, claim):
        return claim.token != 0 and not claim.over and not self._lapsed()

    def release(self, claim):
        self._end(claim)
        self._request([RELEASE, claim.id])

    def leave(self):
        for claim in list(self._claims.values()):
            self._end(claim)
        self._leave_call = next(self._numbers)
        self._asked = 0
        self.run_until(lambda: self._left)

    def close(self):
        self._socket.close()

    def run_until(self, condition, seconds=10):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"nothing came of {seconds} s in epoch {self.epoch}")
            self._send_what_is_due()
            ready = self._socket.poll(5)
            if self._lapsed():
                raise SessionLost("the lease ran out")
            if ready:
                self._receive(self._socket.recv())

    def _lapsed(self):
        return self.session and now() >= self.lease + 0.98 * self._timeout

    def _end(self, claim):
        claim.over = True
        del self._claims[claim.id]

    def _send(self, *frame):
        self._socket.send(msgpack.packb([VERSION, frame]))

    def _send_status(self):
        self._send(STATUS, next(self._numbers))

    def _send_requests(self, first, requests, heartbeat=False):
        for start in range(0, max(len(requests), 1), REQUESTS_PER_FRAME):
            self._send(REQUESTS, self.epoch, self.session, self._secret, now(), heartbeat, self._taken,
                       first + start, requests[start:start + REQUESTS_PER_FRAME])

    def _next_request(self):
        return self._acknowledged + len(self._unacknowledged) + 1

    def _request(self, request):
        if not self._unacknowledged:
            self._progress = now()
        self._send_requests(self._next_request(), [request])
        self._unacknowledged.append(request)

    def _send_what_is_due(self):
        if now() - self._asked >= REPEAT_AFTER:
            self._asked = now()
            if self._leave_call:
                self._send(LEAVE, self._leave_call, self.session, self._secret)
            elif now() - self._heard >= REPEAT_AFTER:
                self._send_status()
            elif not self.session:
                self._send(OPEN, self._open_call, self._secret, now(), self._timeout, self._label)
        if not self.session or self._leave_call:
            return
        if self._unacknowledged and now() - self._progress >= REPEAT_AFTER:
            self._progress = now()
            self._send_requests(self._acknowledged + 1, self._unacknowledged)
        if now() - self._beat >= self._timeout // 4:
            self._beat = now()
            self._send_requests(self._next_request(), [], heartbeat=True)

    def _attach(self):
        self._acknowledged = self._taken = 0
        self._unacknowledged = [
            [LIST_HOLD, claim.id, [claim.name], claim.token, claim.since] if claim.token else
            [LIST_WAIT, claim.id, [claim.name], False, claim.since, claim.rank]
            for claim in self._claims.values()
        ] + [[ATTACH]]
        self._progress = self._beat = 0  # So both are due.

    def _receive(self, frame):
        if not frame:
            self._send_status()
            return
        _, (kind, *fields) = msgpack.unpackb(frame)
        self._heard = now()
        if kind == EVENTS:
            self._on_events(*padded(fields, None, 0, 0, 0, 0, []))
        elif kind == OPENED:
            self._on_opened(*padded(fields, 0, None, 0, 0))
        elif kind == REFUSED:
            self._on_refused(*padded(fields, 0, b""))
        elif kind == REPORT:
            self._on_report(*padded(fields, 0, None, False))
        elif kind == ANSWER and fields[0] == self._leave_call:
            self._left = True

    def _on_report(self, _call, epoch, primary):
        if not primary:
            return
        if self.epoch and epoch[0] != self.epoch[0]:
            raise SessionLost("the broker belongs to another group")
        if not self.epoch or epoch[1] > self.epoch[1]:
            self.epoch = epoch
            self._asked = 0
            self._attach()

    def _on_opened(self, _call, epoch, session, lease):
        if not self.session and epoch == self.epoch:
            self.session, self.lease = session, lease

    def _on_refused(self, code, text):
        if code in (NOT_PRIMARY, WRONG_EPOCH):
            self._send_status()
        elif code in (UNKNOWN_SESSION, EVICTED):
            self.lease = 0
            raise SessionLost(text.decode())
        else:
            raise Refusal(text.decode())

    def _on_events(self, epoch, session, lease, ack, first, events):
        if epoch != self.epoch or session != self.session:
            return
        self.lease = max(self.lease, lease)
        if ack > self._acknowledged:
            del self._unacknowledged[:ack - self._acknowledged]
            self._acknowledged, self._progress = ack, now()
        for number, (kind, *fields) in enumerate(events, first):
            if number == self._taken + 1:
                self._taken = number
                self._on_event(kind, fields)
        if events:
            self._send_requests(self._next_request(), [])

    def _on_event(self, kind, fields):
        claim = self._claims.get(fields[0]) if kind in (GRANTED, QUEUED, DENIED, LOST) else None
        if claim is None:
            return
        if kind == GRANTED:
            _, claim.token, heard, after = padded(fields, 0, 0, 0, 0)
            claim.since = heard + after
        elif kind == QUEUED:
            _, claim.rank = padded(fields, 0, 0)
        else:
            self._end(claim)
            if kind == DENIED:
                raise Refusal(padded(fields, 0, 0, b"")[2].decode())
