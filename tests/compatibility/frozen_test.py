"""The build in $TODAY against what release 0.1 left in release-0.1/. ctest runs each class."""

import re
import shutil
import unittest
from pathlib import Path

import commands
import facts
import folders
import library
import store
from controls import TestWithControls
from stage import Build, Stage

TODAY = Build.named_by("TODAY")
SOURCE = Path(__file__).resolve().parents[2]


class Library(TestWithControls):
    def test_every_symbol_is_still_exported(self):
        facts.require(facts.load("symbols.txt"), library.symbols(TODAY.library))

    def test_every_layout_is_the_same(self):
        facts.require(facts.load("layouts.txt"), library.layouts(TODAY.program("compatibility_layouts")))

    def test_the_source_of_an_old_program_still_works(self):
        library.call_every_function(program=TODAY, library=TODAY, brokers=TODAY)

    def test_control_a_missing_symbol(self):
        broken = self.with_text_in_capitals(TODAY, TODAY.library, "try_upgrade")
        with self.notices("- _ZN5baton4Lock11try_upgrade"):
            facts.require(facts.load("symbols.txt"), library.symbols(broken.library))

    def test_control_a_field_that_is_not_added_last(self):
        with Stage() as stage:
            header = shutil.copytree(SOURCE / "client/include", stage.folder / "include") / "baton/options.h"
            header.write_text(re.sub(r"struct WaitOptions \{", r"\g<0> int first;", header.read_text()))
            facts.output_of("c++", "-std=c++20", "-Iinclude", f"-I{SOURCE}", "-o", "layouts",
                            SOURCE / "tests/compatibility/programs/layouts.cpp", cwd=stage.folder)
            found = library.layouts(stage.folder / "layouts")
        with self.notices("WaitOptions\n  - at +0: timeout"):
            facts.require(facts.load("layouts.txt"), found)


class Folders(TestWithControls):
    LONE = next(iter(folders.DEPLOYMENTS))

    def test_each_opens_whole_and_keeps_its_format(self):
        for deployment in folders.DEPLOYMENTS:
            with self.subTest(deployment):
                facts.require(facts.load("folders.txt", [deployment]), folders.observed(TODAY, deployment))

    def test_control_a_lost_record(self):
        def without_the_permit(text):
            return re.sub(f"INSERT .*{b'taker of permit'.hex()}.*", "", text)

        found = folders.observed(TODAY, self.LONE, damage=without_the_permit)
        with self.notices("- permit is held"):
            facts.require(facts.load("folders.txt", [self.LONE]), found)

    def test_control_a_folder_that_0_1_would_refuse(self):
        for name, change in store.CHANGES_THAT_0_1_REFUSES.items():
            with self.subTest(name), Stage() as stage:
                folders.Restored(stage, self.LONE, TODAY)
                store.require_format_of_0_1(stage.folder / "lone")
                change(stage.folder / "lone")
                with self.notices("0.1 "):
                    store.require_format_of_0_1(stage.folder / "lone")


class CommandLines(TestWithControls):
    def test_each_does_the_same(self):
        facts.require(facts.load("command-lines.txt"), commands.command_lines(TODAY, TODAY))

    def test_control_another_exit_code_and_json_name(self):
        broken = self.wrapped(TODAY, "baton", '"$real" "$@" | sed s/handle/ticket/; exit $((PIPESTATUS / 2))')
        lines = {"baton acquire fresh --ttl soon": "- exits 64", "baton acquire --json fresh": "- .handle is"}
        found = commands.command_lines(broken, TODAY, lines)
        for line, complaint in lines.items():
            with self.notices(complaint):
                facts.require(facts.load("command-lines.txt", [line]), found)


class Settings(TestWithControls):
    LINES = list(dict(facts.load("settings.txt")))

    def test_each_is_still_read(self):
        facts.require(facts.load("settings.txt"), commands.settings(TODAY, self.LINES))

    def test_control_a_variable_that_is_ignored(self):
        broken = self.wrapped(TODAY, "batond", 'exec env -u BATON_MAX_TTL "$real" "$@"')
        lines = [line for line in self.LINES if "BATON_MAX_TTL" in line]
        found = commands.settings(broken, lines)
        with self.notices("BATON_MAX_TTL=long"):
            facts.require(facts.load("settings.txt", lines), found)


class Monitoring(TestWithControls):
    def test_routes_metrics_and_log_fields_are_the_same(self):
        facts.require(facts.load("monitoring.txt"), commands.monitoring(TODAY))

    def test_control_renamed_metrics(self):
        broken = self.with_text_in_capitals(TODAY, TODAY.program("batond"), "baton_{0} {2}")
        found = commands.monitoring(broken)
        with self.notices("- baton_sessions is a gauge"):
            facts.require(facts.load("monitoring.txt"), found)


if __name__ == "__main__":
    unittest.main()
