"""The faults. Each begins at once, and returns the function that ends it."""
import signal
from collections.abc import Callable
from itertools import count

from deployment import Deployment
from hosts import OLD_PROGRAMS, Host

Heal = Callable[[], None]
_tables = count()


def kill(deployment: Deployment, host: Host) -> Heal:
    host.kill()

    def heal() -> None:
        if host.other_release:
            host.command, host.other_release = host.other_release, host.command
            is_old = host.command[0].startswith(f"{OLD_PROGRAMS}/")
            deployment.history.record("swapped", who=host.name, detail="rollback" if is_old else "upgrade")
        host.start()
    return heal


def freeze(host: Host) -> Heal:
    host.signal(signal.SIGSTOP)
    return lambda: host.signal(signal.SIGCONT)


def partition(left: list[Host], right: list[Host], both_ways: bool = True) -> Heal:
    """`right` hears nothing from `left`."""
    table = f"partition{next(_tables)}"
    deaf = [(host, left) for host in right] + ([(host, right) for host in left] if both_ways else [])
    for host, senders in deaf:
        host.block(table, senders)

    def heal() -> None:
        for host, _ in deaf:
            host.unblock(table)
    return heal


def fill_disk(deployment: Deployment, host: Host) -> Heal:
    logged = host.log.stat().st_size
    host.fill_disk()
    visitor = deployment.open_session(host)  # Grants touch no disk, so it would go unnoticed.

    def heal() -> None:
        host.free_disk()
        visitor.kill()
        visitor.wait()
        if b"disk is full" in host.log.read_bytes()[logged:]:
            deployment.history.record("bit", who=host.name)
    return heal
