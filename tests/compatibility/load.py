"""Clients that add to one counter under a lock, while each also keeps a lock of its own."""

import subprocess

from stage import PATIENCE, eventually


class Load:
    def __init__(self, stage, members, clients, locking="locked"):
        """Each client is the build that compiled its program, and the build whose library it loads."""
        self.stage = stage
        self.processes = {}
        for number, (program, library) in enumerate(clients):
            name = f"client-{number}"
            arguments = [*members, "admin.key", "broker.pub", name, "counter", locking]
            self.processes[name] = stage.start(
                name, program.program("compatibility_counter"), *arguments,
                variables={"LD_LIBRARY_PATH": str(library.folder)}, stdin=subprocess.PIPE)
        self.await_progress()

    def _output(self, name):
        return (self.stage.folder / f"{name}.log").read_text()

    def _updates(self, name):
        assert not self.processes[name].poll(), f"{name} failed: {self._output(name).lstrip('.')}"
        return self._output(name).count(".")

    def await_progress(self):
        for name, before in [(name, self._updates(name)) for name in self.processes]:
            eventually(f"{name} to get further turns", lambda: self._updates(name) >= before + 10)

    def finish(self):
        """Fails if an update or a lock was lost."""
        for process in self.processes.values():
            process.stdin.close()
        for process in self.processes.values():
            process.wait(PATIENCE)
        made = sum(map(self._updates, self.processes))
        counted = int((self.stage.folder / "counter").read_text().split()[0])
        assert counted == made, f"{made - counted} of {made} updates were lost"
