"""Builds with one deliberate break each, which show that a check can fail."""

import tempfile
import unittest
from pathlib import Path

from stage import Build


class TestWithControls(unittest.TestCase):
    def notices(self, complaint):
        return self.assertRaisesRegex(AssertionError, complaint)

    def altered(self, build, path, content):
        """Returns a copy of the build in which one file has that content."""
        copy = Build(Path(self.enterContext(tempfile.TemporaryDirectory(prefix="baton-control-"))))
        (copy.folder / "bin").mkdir()
        for file in [build.library, *build.folder.glob("bin/*")]:
            link = copy.folder / file.relative_to(build.folder)
            if file == path:
                link.write_bytes(content)
                link.chmod(0o755)
            else:
                link.symlink_to(file)
        return copy

    def with_text_in_capitals(self, build, path, text):
        """Renames a symbol, or whatever else a program or library has as text."""
        content = path.read_bytes()
        if text.encode() not in content:
            raise LookupError(f"{path} does not contain {text}")
        return self.altered(build, path, content.replace(text.encode(), text.upper().encode()))

    def wrapped(self, build, name, script):
        """Replaces a program with a bash script, in which $real is the program."""
        path = build.program(name)
        return self.altered(build, path, f"#!/bin/bash\nreal='{path}'\n{script}\n".encode())
