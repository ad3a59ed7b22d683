"""What only the gateway has. The contract covers the locks themselves."""

import http.client
import json
import os
import re
import resource
import signal
import socket
import ssl
import subprocess
import uuid
from itertools import takewhile

import jsonschema
import pytest

from services import PATIENCE, PORTS, Brokers, answer_on, eventually, run


@pytest.fixture
def gateway(brokers, start_gateway):
    return start_gateway(brokers)


def acquire(gateway, headers=None, **body):
    return gateway.ask("/v1/acquire", {"name": "job"} | body, headers)


def wait(gateway, brokers, headers=None, **body):
    count = len(brokers.lock("job")["waiters"])
    connection = gateway.send("/v1/acquire", {"name": "job", "timeout": "1h"} | body, headers)
    brokers.await_waiters("job", count + 1)
    return connection


def release(gateway, hold, headers=None):
    return gateway.ask("/v1/release", {"handle": hold.json["handle"]}, headers)


def new_key():
    return {"Idempotency-Key": str(uuid.uuid4())}


def metric(gateway, name):
    return float(re.search(rf"^baton_gateway_{re.escape(name)} (.*)", gateway.ask("/metrics").text, re.M)[1])


def test_it_keeps_no_state(gateway, brokers, start_gateway):
    hold = acquire(gateway, label="runner 7", ttl=60)
    assert 50_000 < hold.json["ttl_ms"] < 60_000
    assert brokers.lock("job")["holders"][0]["label"] == "runner 7"
    gateway.kill()
    other = start_gateway(brokers)
    assert 50_000 < other.ask("/v1/renew", {"handle": hold.json["handle"]}).json["ttl_ms"] < 60_000
    assert other.ask("/v1/locks?prefix=j").json[0].keys() == brokers.lock("job").keys()
    assert brokers.baton("release", hold.json["handle"]).returncode == 0
    assert release(other, hold).status == 410


def test_a_caller_that_hangs_up_leaves_the_queue_or_gives_the_grant_back(gateway, brokers):
    hold = acquire(gateway, ttl="1h")
    wait(gateway, brokers).close()
    brokers.await_waiters("job", 0)

    unlucky = wait(gateway, brokers, ttl="1h")
    gateway.process.send_signal(signal.SIGSTOP)
    brokers.baton("release", hold.json["handle"])
    assert brokers.lock("job")["holders"]
    unlucky.close()
    gateway.process.send_signal(signal.SIGCONT)
    assert acquire(gateway, timeout="20s").status == 200
    assert metric(gateway, "hang_ups_total") == 2


def test_a_repeat_gets_the_same_hold_or_place_from_any_gateway(gateway, brokers, start_gateway):
    other, first, second = start_gateway(brokers), new_key(), new_key()
    hold = acquire(gateway, first, ttl="1h")
    brokers.members[0].kill()
    brokers.members[0].start()
    again = acquire(other, first, ttl="1s")
    assert again.json["handle"] == hold.json["handle"] and again.json["ttl_ms"] < 1000
    assert brokers.lock("job")["holders"][0]["ttl_left_ms"] > 3_000_000
    assert acquire(other, first, shared=True).status == 400
    assert brokers.baton("run", "--adopt", hold.json["handle"], "--", "true").returncode == 64

    original, later = wait(gateway, brokers, second), wait(gateway, brokers)
    repeat = other.send("/v1/acquire", {"name": "job", "timeout": "1h"}, second)
    assert answer_on(original).status == 503
    assert release(gateway, hold).status == 200
    assert release(gateway, answer_on(repeat)).status == 200
    assert release(gateway, answer_on(later)).status == 200

    # The same key later gets a new hold, which the old handle must not reach.
    assert acquire(gateway, first).json["token"] > hold.json["token"]
    assert release(gateway, hold).status == 410
    assert brokers.baton("renew", hold.json["handle"]).returncode == 76


def test_requests_that_come_late_undo_nothing(gateway, brokers, start_gateway):
    stalled, key = start_gateway(brokers), new_key()
    hold = acquire(stalled)
    stalled.process.send_signal(signal.SIGSTOP)
    stalled.send("/v1/acquire", {"name": "job", "timeout": "1h"}, key).close()
    renewal = stalled.send("/v1/renew", {"handle": hold.json["handle"], "ttl": "1s"})
    assert gateway.ask("/v1/renew", {"handle": hold.json["handle"], "ttl": "1h"}).status == 200
    repeat = wait(gateway, brokers, key)
    stalled.process.send_signal(signal.SIGCONT)
    assert answer_on(renewal).status == 200
    eventually(lambda: metric(stalled, "hang_ups_total") == 1)
    assert brokers.lock("job")["holders"][0]["ttl_left_ms"] > 3_000_000
    assert release(stalled, hold).status == 200
    assert answer_on(repeat).status == 200


def send_and_never_read(gateway, path, times, cleanup):
    caller = socket.socket()
    cleanup(caller.close)
    caller.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 500)
    caller.connect(("127.0.0.1", gateway.port))
    caller.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * times)
    return caller


def test_callers_that_never_read_keep_nobody_out(brokers, start_gateway, cleanup):
    gateway = start_gateway(brokers, prefix=["prlimit", "--nofile=128"])
    for _ in range(135):
        assert send_and_never_read(gateway, "/v1/openapi.json", 150, cleanup).recv(1)
    assert acquire(gateway).status == 200


def test_a_slow_watcher_skips_to_the_latest_state(gateway, cleanup):
    for _ in range(40):
        acquire(gateway, shared=True, value="v" * 1000, ttl="1h")
    watcher = send_and_never_read(gateway, "/v1/watch?name=job", 1, cleanup)
    assert watcher.recv(1, socket.MSG_PEEK)
    for _ in range(100):
        release(gateway, acquire(gateway, shared=True))
    acquire(gateway, shared=True, value="the last")
    watcher.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    watcher.settimeout(PATIENCE)
    with http.client.HTTPResponse(watcher) as events:
        events.begin()
        read = list(takewhile(lambda line: b"the last" not in line, events))
    assert 0 < sum(line.startswith(b"data:") for line in read) < 20


def test_a_listing_counts_until_the_broker_has_answered(gateway, brokers):
    acquire(gateway)
    brokers.members[0].process.send_signal(signal.SIGSTOP)
    for count in range(1, 9):
        gateway.send("/v1/locks").close()
        eventually(lambda count=count: metric(gateway, "hang_ups_total") == count)
    assert gateway.ask("/v1/locks").status == 429
    brokers.members[0].process.send_signal(signal.SIGCONT)
    eventually(lambda: gateway.ask("/v1/locks").status == 200)


def test_a_repeatable_grant_outlasts_a_hang_up(gateway, brokers):
    hold, key = acquire(gateway), new_key()
    unlucky = wait(gateway, brokers, key)
    gateway.process.send_signal(signal.SIGSTOP)
    brokers.baton("release", hold.json["handle"])
    token = brokers.lock("job")["holders"][0]["token"]
    unlucky.close()
    gateway.process.send_signal(signal.SIGCONT)
    eventually(lambda: metric(gateway, "hang_ups_total") == 1)
    assert acquire(gateway, key).json["token"] == token


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example.com"},
        {"Content-Type": "Text/Plain;charset=UTF-8"},
    ],
)
def test_a_web_page_achieves_nothing(gateway, brokers, headers):
    answer = acquire(gateway, headers)
    assert answer.status in (400, 403) and not any(
        name.startswith("Access-Control") for name in answer.headers
    )
    assert not brokers.lock("job")["holders"]
    assert gateway.ask("/v1/locks", headers=headers).status == 403 or "Content-Type" in headers


def test_slips_are_refused_with_their_cause(gateway):
    for body, cause in [
        ("", "JSON object"),
        ("[" * 20_000, "must be a string"),
        (b'{"name": "\xff"}', "UTF-8"),
        ({}, "'name' is missing"),
        ({"name": "a", "tll": 1}, "'tll' is not an option"),
        ({"name": "a", "ttl": "soon"}, "ttl: 'soon'"),
        ({"name": ["a", "b"]}, "must be a string"),
        ({"name": "a", "once": "k"}, "needs a session"),
        ({"name": "a", "timeout": "2d"}, "1d at most"),
        ({"name": "a", "label": "x" * 257}, "256 bytes"),
    ]:
        answer = gateway.ask("/v1/acquire", body)
        assert answer.status == 400 and cause in answer.json["detail"]
    assert "new UUID" in acquire(gateway, {"Idempotency-Key": "1"}).json["detail"]
    assert gateway.ask("/v1/acquire").headers["Allow"] == "POST"
    assert gateway.ask("/v1/check?name=a").status == 400
    assert gateway.ask("/v1/acquire", iter([b" " * 20_000] * 3)).status == 413
    assert gateway.ask("/v1/acquire", "", {"Content-Length": str(1 << 30)}).status == 413
    assert (
        gateway.ask("/v1/acquire", b'\xef\xbb\xbf{"name": "a", "mode": " Shared", "value": null}\r\n').status
        == 200
    )


def test_its_description_is_true(brokers, start_gateway):
    gateway = start_gateway(brokers, "--max-waiting", "1", "--connect-timeout", "1s")
    description = gateway.ask("/v1/openapi.json").json
    described = {
        f"{method.upper()} {path}" for path, methods in description["paths"].items() for method in methods
    }
    assert described == set(gateway.ask("/").json["detail"].split("These exist: ")[1].split(", "))
    assert description["info"]["version"] in run("baton", "--version")

    def follow(path, body=None, status=200):
        answer = gateway.ask(path, body)
        [operation] = description["paths"][path.split("?")[0]].values()
        response = operation["responses"][str(answer.status)]
        if "$ref" in response:
            response = description["components"]["responses"][str(answer.status)]
        schema = response["content"][answer.headers["Content-Type"].split(";")[0]]["schema"]
        is_json = "json" in answer.headers["Content-Type"]
        jsonschema.validate(answer.json if is_json else answer.text, description | schema)
        assert answer.status == status
        if status == 200 and "properties" in schema:
            assert answer.json.keys() == schema["properties"].keys()
        if body and status == 200:
            jsonschema.validate(
                body, description | operation["requestBody"]["content"]["application/json"]["schema"]
            )
        return answer

    options = {
        "ttl": "1h",
        "timeout": 1,
        "label": "l",
        "value": "v",
        "mode": "exclusive",
        "shared": False,
        "limit": 1,
        "permits": 1,
        "priority": 1,
        "rate": "9/1s",
        "min_hold": "1ms",
        "poll": "1s",
        "jitter": 0.5,
        "supersede": False,
        "preempt": False,
    }
    asked = description["paths"]["/v1/acquire"]["post"]["requestBody"]["content"]["application/json"][
        "schema"
    ]
    assert asked["properties"].keys() == {"name", *options}
    handle = {"handle": follow("/v1/acquire", {"name": "job"} | options).json["handle"]}
    waiter = wait(gateway, brokers, limit=1)
    follow("/v1/acquire", {"name": "job", "limit": 1}, 409)
    follow("/v1/acquire", {"name": "other", "timeout": 1}, 429)
    follow("/v1/acquire", {"name": "x" * 40_000}, 413)
    follow("/v1/watch", status=400)
    for path in "/v1/check?name=job&token=1", "/v1/locks", "/healthz", "/readyz", "/metrics":
        follow(path)
    follow("/v1/renew", handle | {"ttl": "1m"})
    follow("/v1/release", handle)
    follow("/v1/release", handle, 410)
    waiter.close()
    run("promtool", "check", "metrics", input=gateway.ask("/metrics").text)
    assert metric(gateway, 'answers_total{route="/v1/release",status="410"}') == 1

    brokers.members[0].kill()
    follow("/v1/acquire", {"name": "other"}, 503)
    follow("/readyz", status=503)
    follow("/healthz")
    brokers.members[0].start()
    eventually(lambda: gateway.ask("/readyz").status == 200)


def test_stopping_tells_those_who_wait(gateway, brokers):
    acquire(gateway)
    waiter, watcher = wait(gateway, brokers), gateway.send("/v1/watch?name=job")
    with watcher.getresponse() as events:
        assert json.loads(events.readline()[5:])["holders"]
        gateway.stop()
        assert events.read() == b"\n"
    watcher.close()
    assert answer_on(waiter).status == 503
    brokers.await_waiters("job", 0)


def test_beyond_loopback_it_needs_tls_and_tokens():
    # It only checks the settings, and opens no port.
    command = ["baton", "gateway", "--check-config", "--listen", f"0.0.0.0:{next(PORTS)}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 64 and "--tls-cert, --tls-key, and [[tokens]]" in result.stderr


def test_tokens_have_roles_and_prefixes_over_tls(tmp_path, brokers, start_gateway):
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=gateway",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        "key.pem",
        "-out",
        "cert.pem",
        cwd=tmp_path,
    )
    config, bearer = tmp_path / "gateway.toml", {}
    entries = {"ann": 'role = "user"\nprefixes = ["job"]', "bob": 'role = "user"', "eve": 'role = "reader"'}
    for name in entries:
        bearer[name] = {"Authorization": f"Bearer {uuid.uuid4()}"}
        (tmp_path / name).write_text(bearer[name]["Authorization"].split()[1] + "\r\n")

    def configure(*names):
        tokens = [f'[[tokens]]\nname = "{name}"\ntoken_file = "{name}"\n{entries[name]}\n' for name in names]
        config.write_text('tls_cert = "cert.pem"\ntls_key = "key.pem"\nmax_waiting = 2\n' + "".join(tokens))

    configure(*entries)
    run("baton", "gateway", "--check-config", "--listen", "0.0.0.0", "--config", config)
    gateway = start_gateway(
        brokers, "--config", config, tls=ssl.create_default_context(cafile=tmp_path / "cert.pem")
    )
    for headers in None, {"Authorization": "Bearer " + "0" * 36}:
        assert acquire(gateway, headers).headers["WWW-Authenticate"].startswith("Bearer")
    assert gateway.ask("/metrics").status == 401 and gateway.ask("/healthz").status == 200
    assert acquire(gateway, bearer["eve"]).status == 403
    assert acquire(gateway, bearer["ann"], name="secret").status == 403
    assert acquire(gateway, bearer["bob"], name="secret").status == 200
    for path in "/v1/check?name=secret&token=1", "/v1/watch?name=secret":
        assert gateway.ask(path, headers=bearer["ann"]).status == 403

    key = new_key()
    hold = acquire(gateway, bearer["ann"] | key)
    assert [lock["name"] for lock in gateway.ask("/v1/locks", headers=bearer["ann"]).json] == ["job"]
    assert acquire(gateway, bearer["bob"] | key).status == 409
    assert release(gateway, hold, bearer["bob"]).status == 410

    removed = wait(gateway, brokers, bearer["ann"])
    assert acquire(gateway, bearer["ann"], timeout=1).status == 429
    kept = wait(gateway, brokers, bearer["bob"])
    configure("bob")
    gateway.process.send_signal(signal.SIGHUP)
    assert answer_on(removed).status == 401
    brokers.await_waiters("job", 1)
    kept.close()
    brokers.await_waiters("job", 0)


def test_ten_thousand_requests_wait_on_a_fixed_number_of_threads(gateway, brokers, cleanup):
    count = 10_000
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    cleanup(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
    hold = acquire(gateway, ttl="1h")
    threads = len(os.listdir(f"/proc/{gateway.process.pid}/task"))
    body = json.dumps({"name": "job", "shared": True, "timeout": "1h", "ttl": "1h"})
    request = f"POST /v1/acquire HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    callers = [socket.create_connection(("127.0.0.1", gateway.port), PATIENCE) for _ in range(count)]
    for caller in callers:
        cleanup(caller.close)
        caller.sendall(request.encode())
    eventually(lambda: brokers.status()[0]["waits"] == count)
    assert metric(gateway, "waiting") == count
    assert len(os.listdir(f"/proc/{gateway.process.pid}/task")) <= threads + 1
    print(run("grep", "-E", "Threads|VmRSS", f"/proc/{gateway.process.pid}/status"))
    assert release(gateway, hold).status == 200
    assert all(caller.recv(12) == b"HTTP/1.1 200" for caller in callers)


def test_its_session_can_fit_under_a_low_cap(tmp_path, cleanup, start_gateway):
    strict = Brokers(tmp_path, flags=["--max-session-timeout", "3s"])
    cleanup(strict.stop)
    assert acquire(start_gateway(strict, "--session-timeout", "3s")).status == 200
