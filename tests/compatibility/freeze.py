"""Remakes release-0.1/ from the build in $OLD. Run it with `scripts/test-compatibility --freeze`."""

import importlib
import shutil
import sys
from pathlib import Path

import capture
import commands
import facts
import folders
import library
from python_names import python_names
from stage import Build, Stage

old, cmake_folder = Build.named_by("OLD"), Path(sys.argv[1])
codec = old.program("compatibility_frames_of_0_1")


def with_values(frames):
    frames = list(dict.fromkeys(frames))
    return zip(frames, facts.output_of(codec, "decode", input="\n".join(frames)).splitlines(), strict=True)


shutil.rmtree(facts.FIXTURES, ignore_errors=True)
facts.FIXTURES.mkdir()

facts.save("symbols.txt", library.symbols(old.library))
facts.save("layouts.txt", library.layouts(old.program("compatibility_layouts")))

facts.save("frames-sampled.txt", with_values(facts.output_of(codec, "samples").splitlines()))
facts.save("frames-captured.txt", with_values(capture.captured_frames(old)))

folders.freeze(old)
facts.save("folders.txt", [fact for name in folders.DEPLOYMENTS for fact in folders.observed(old, name)])

of_witness = commands.require_complete(old)
facts.save("command-lines.txt", commands.command_lines(old, old))
facts.save("settings.txt", commands.settings(old, commands.setting_lines(of_witness)))
facts.save("monitoring.txt", commands.monitoring(old))

with Stage() as stage:
    package = shutil.copytree(cmake_folder / "source/client/python/baton", stage.folder / "baton")
    shutil.copy(next(cmake_folder.glob("client/python/_native*.so")), package)
    sys.path.insert(0, str(stage.folder))
    facts.save("python.txt", python_names(*map(importlib.import_module, ["baton", "baton.testing"])))
