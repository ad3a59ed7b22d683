"""Hosts on a bridge: each is a network namespace, a small disk and one process."""
import errno
import os
import subprocess
from pathlib import Path
from typing import BinaryIO

# The run has a mount namespace of its own, and covers this folder with an empty one.
SCRATCH = Path("/run")
PROGRAMS = SCRATCH / "bin"
OLD_PROGRAMS = SCRATCH / "bin-0.1"


def call(*command: str | Path, script: str = "") -> None:
    done = subprocess.run(command, input=script, text=True, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed: {done.stderr.strip()}")


class Network:
    """The run itself is on the bridge too, and no partition cuts it off."""

    def __init__(self, number: int) -> None:
        self.bridge = f"net{number}"
        self.prefix = f"10.0.{number}"
        self.hosts: list[Host] = []
        call("ip", "-batch", "-", script=f"""link add name {self.bridge} up type bridge
            address add {self.prefix}.254/24 dev {self.bridge}\n""")


class Host:
    def __init__(self, network: Network, name: str, logs: Path) -> None:
        network.hosts.append(self)
        self.name = name
        self.ip = f"{network.prefix}.{len(network.hosts)}"
        self.log = logs / f"{name}.log"
        self.log.write_bytes(b"")
        self.command: list[str] = []
        self.other_release: list[str] = []  # A command that takes turns with that one, at each restart.
        self.servers: list[Host] = []  # Those that it connects to.
        self.output: BinaryIO | None = None
        self.process: subprocess.Popen[bytes] | None = None

        link = f"{network.bridge}-{name}"
        self.disk = SCRATCH / link
        self._enter = ["nsenter", f"--net={SCRATCH}/netns/{link}"]
        call("ip", "-batch", "-", script=f"""netns add {link}
            link add name {link} up master {network.bridge} type veth peer name eth0 netns {link}\n""")
        call(*self._enter, "ip", "-batch", "-", script=f"""address add {self.ip}/24 dev eth0
            link set dev eth0 up
            link set dev lo up\n""")

    def mount_disk(self, size: str) -> None:
        self.disk.mkdir()
        call("mount", "-t", "tmpfs", "-o", f"size={size}", "disk", self.disk)

    def fill_disk(self) -> None:
        with (self.disk / "filler").open("wb", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free_disk(self) -> None:
        (self.disk / "filler").unlink()

    def start(self) -> None:
        # Its own session, or job control could send a frozen process SIGHUP when the caller's shell ends.
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([*self._enter, *self.command], stdin=subprocess.DEVNULL,
                                            stdout=self.output or log, stderr=log, start_new_session=True)

    def signal(self, number: int) -> None:
        assert self.process
        self.process.send_signal(number)

    def exit_code(self) -> int | None:
        """Set only if the process has ended by itself."""
        return self.process.poll() if self.process else None

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None

    def block(self, table: str, senders: list["Host"]) -> None:
        """Drops packets as they arrive, so that their senders get no error."""
        call(*self._enter, "nft", "-f", "-", script=f"""table ip {table} {{
            chain arrivals {{
                type filter hook input priority 0
                ip saddr {{ {", ".join(sender.ip for sender in senders)} }} drop
            }}
        }}\n""")

    def unblock(self, table: str) -> None:
        call(*self._enter, "nft", "delete", "table", "ip", table)


def run_isolated(command: list[str]) -> int:
    """Runs `command` in new namespaces. The kernel removes all that is in them when it or we end."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *as_root, "--net", "--mount-proc", "--pid", "--kill-child"]
    # So that the caller's BATON_* and ETCD_* settings reach no process.
    environment = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
    # unshare ignores SIGINT and SIGTERM, so it is tied to a parent that does not.
    return subprocess.call(["setpriv", "--pdeathsig", "KILL", *unshare, *command], env=environment)
