"""Records the frames of a real pair, its witness and its clients, through relays on loopback."""

import contextlib
import socket
import threading

import msgpack

from stage import Command, Stage, port_of

GREETING_BYTES, LONG, COMMAND = 64, 2, 4  # From ZeroMQ's wire protocol.


def copy_frames(source, sink, channel, frames):
    with contextlib.suppress(OSError), source, sink:
        unread, skip = b"", GREETING_BYTES
        while data := source.recv(65536):
            sink.sendall(data)
            unread, skip = unread + data[skip:], max(0, skip - len(data))
            while len(unread) >= (start := 9 if unread and unread[0] & LONG else 2):
                end = start + int.from_bytes(unread[1:start], "big")
                if len(unread) < end:
                    break
                if not unread[0] & COMMAND and end - start > 1:  # Shorter ones greet or subscribe.
                    frames.append((channel, unread[start:end]))
                unread = unread[end:]
        sink.shutdown(socket.SHUT_RDWR)


def relay_connections(listener, port, channels, frames):
    with contextlib.suppress(OSError):
        while near := listener.accept()[0]:
            with contextlib.suppress(ConnectionError):
                far = socket.create_connection(("127.0.0.1", port))
                for ends in ((near, far, channels[0]), (far, near, channels[1])):
                    threading.Thread(target=copy_frames, args=(*ends, frames), daemon=True).start()


def relay(stage, address, ports, frames):
    """`ports` has, for each port from that of `address` on, the channels towards it and from it."""
    front = stage.address()
    for offset, channels in enumerate(ports):
        listener = stage.enter_context(socket.create_server(("127.0.0.1", port_of(front) + offset)))
        arguments = (listener, port_of(address) + offset, channels, frames)
        threading.Thread(target=relay_connections, args=arguments, daemon=True).start()
    return front


def kinds_in(channel, frame):
    message = msgpack.unpackb(frame)[1]
    message = message[1] if channel == "peer" else message
    has_items = (channel, message[0]) in (("client", 1), ("broker", 1), ("peer", 2), ("peer", 5))
    items = message[-1] if has_items and isinstance(message[-1], list) else []
    kind = (channel, message[0])
    return {kind} | {(*kind, item[0]) for item in items if isinstance(item, list)}


def captured_frames(build):
    """The shortest frame that shows each kind of frame, request, event and change."""
    frames = []
    with Stage() as stage:
        witness, a, b = (stage.address() for _ in range(3))
        arbiter = "witness://" + relay(stage, witness, [("witness", "witness")], frames)
        ports = [("client", "broker"), ("peer", "peer"), ("peer", "peer")]
        fronts = [relay(stage, member, ports, frames) for member in (a, b)]
        stage.serve(build, "witness", witness, "witness")
        stage.serve(build, "a", a, "--peer", fronts[1], "--arbiter", arbiter)
        stage.serve(build, "b", b, "--peer", fronts[0], "--arbiter", arbiter)
        status = Command(stage, build, fronts).await_whole_pair()
        members = [member["address"] for member in sorted(status, key=lambda member: member["role"])]
        stranded = relay(stage, stage.serve_stranded(build), ports[:1], frames)
        result = stage.run(build.program("compatibility_every_function"), *members, stranded, variables={
            "LD_LIBRARY_PATH": str(build.folder), "PATH": str(build.folder / "bin")})
        assert result.returncode == 0, f"exit code {result.returncode}: {result.stderr}"
        command = Command(stage, build, fronts)
        command.run("run", "long", "--session-timeout=1h", "--label=too long", "--", "true")
    shortest = {}
    for channel, frame in sorted(frames, key=lambda entry: len(entry[1])):
        for kind in kinds_in(channel, frame):
            shortest.setdefault(kind, f"{channel} {frame.hex()}")
    return [shortest[kind] for kind in sorted(shortest)]
