"""Changes of a pair, by `baton reconfigure`: to its other witness, to one broker, and back to a pair."""
import shutil
import subprocess
from itertools import cycle

from deployment import Deployment


class Changes:
    def __init__(self, deployment: Deployment) -> None:
        first, second = deployment.arbiters.values()
        self._deployment = deployment
        self._steps = cycle([
            ("arbiter moved", f"--arbiter={second}"), ("member removed", "--alone"),
            ("member added", f"--arbiter={first}"), ("arbiter moved", f"--arbiter={second}"),
            ("arbiter moved", f"--arbiter={first}"), ("member removed", "--alone"),
            ("member added", f"--arbiter={second}"), ("arbiter moved", f"--arbiter={first}")])
        self._step = ("", "")
        self._command: subprocess.Popen[bytes] | None = None

    def begin(self) -> None:
        """Does nothing while a change is under way."""
        if not self._command:
            self._step = next(self._steps)
            self._order()

    def finish(self) -> bool:
        """Whether none is under way. One that has failed is ordered again, as an operator should."""
        if not self._command:
            return True
        if self._command.poll() == 0:
            self._command = None
            self._deployment.is_alone = self._step[1] == "--alone"
            self._deployment.history.record("changed", detail=self._step[0])
        elif self._command.returncode is not None:
            self._deployment.history.record("interrupted", detail=self._step[0])
            self._order()
        return not self._command

    def replace_removed_member(self) -> None:
        """The member that is added next is then a new one, with no data."""
        deployment = self._deployment
        for host in deployment.brokers:
            if deployment.is_alone and host != deployment.primary:
                host.kill()
                shutil.rmtree(host.disk / "data")
                host.start()
                deployment.history.record("changed", who=host.name, detail="member replaced")

    def _order(self) -> None:
        with (self._deployment.folder / "reconfigure.log").open("ab") as log:
            self._command = subprocess.Popen(self._deployment.baton("reconfigure", self._step[1]),
                                             stdin=subprocess.DEVNULL, stdout=log, stderr=log)
