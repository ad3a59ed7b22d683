"""Release 0.1, in $OLD, together with the build in $TODAY. Run it with scripts/test-compatibility."""

import unittest

import commands
import facts
import folders
import library
import store
from controls import TestWithControls
from load import Load
from stage import PATIENCE, Build, Command, Pair, Stage, eventually, kill_together

OLD, TODAY = Build.named_by("OLD"), Build.named_by("TODAY")


class Programs(TestWithControls):
    def test_the_old_program_uses_every_function_of_0_1(self):
        used = library.symbols_in(OLD.program("compatibility_every_function"), "--undefined-only")
        functions = {symbol for _, symbol in facts.load("symbols.txt") if not symbol.startswith("_ZT")}
        self.assertEqual(functions - set(used), set())

    def test_old_program_on_new_library(self):
        library.call_every_function(program=OLD, library=TODAY, brokers=TODAY)

    def test_old_program_on_new_library_with_old_brokers(self):
        library.call_every_function(program=OLD, library=TODAY, brokers=OLD)

    def test_old_library_with_new_brokers(self):
        library.call_every_function(program=OLD, library=OLD, brokers=TODAY)

    def test_new_program_with_old_brokers(self):
        library.call_every_function(program=TODAY, library=TODAY, brokers=OLD)

    def test_new_program_on_old_library_is_refused_by_the_loader(self):
        with self.notices("version `BATON_0.2' not found"):
            library.call_every_function(program=TODAY, library=OLD, brokers=OLD)

    def test_control_a_missing_function(self):
        broken = self.with_text_in_capitals(TODAY, TODAY.library, "try_upgrade")
        with self.notices("undefined symbol: .*try_upgrade"):
            library.call_every_function(program=OLD, library=broken, brokers=TODAY)


class CommandLines(unittest.TestCase):
    def test_old_command_with_new_brokers(self):
        facts.require(facts.load("command-lines.txt"), commands.command_lines(OLD, TODAY))

    def test_new_command_with_old_brokers(self):
        facts.require(facts.load("command-lines.txt"), commands.command_lines(TODAY, OLD))


class Jobs(unittest.TestCase):
    def test_an_old_command_follows_a_definition(self):
        with Stage() as stage:
            pair = Pair(stage, TODAY, stage.make_keys(TODAY))
            old, new = (Command(stage, release, pair.members, keyed=True) for release in (OLD, TODAY))
            new("define", "pool", "--items", "a", "--max-waiters", "0")
            old("acquire", "pool", "--limit", "5")
            self.assertEqual(old.run("acquire", "pool", "--limit", "5", "-n").returncode, 75)
            refused = old.run("acquire", "pool", "--limit", "5")
            self.assertEqual(refused.returncode, 69)
            self.assertIn("is full", refused.stderr)

    def test_old_brokers_refuse_each_new_option_with_the_cure(self):
        with Stage() as stage:
            new = Command(stage, TODAY, Pair(stage, OLD, stage.make_keys(OLD)).members, keyed=True)
            for words in (["define"], ["define", "a", "--limit", "1"], ["throttle", "a", "1/1s"],
                          ["run", "a", "--once", "key", "--", "true"], ["acquire", "a", "--priority", "1"]):
                refused = new.run(*words)
                self.assertEqual(refused.returncode, 70, words)
                self.assertIn("upgrade batond", refused.stderr)


class Relays(unittest.TestCase):
    def start_relay(self, stage, pair):
        address = stage.address()
        stage.start("relay", TODAY.program("baton"), "relay", "--listen", address,
                    "--broker", ",".join(pair.members), "--key", "admin.key", "--broker-key", "broker.pub")
        return address

    def test_an_old_command_keeps_its_lock_through_a_relay_and_a_failover(self):
        with Stage() as stage:
            pair = Pair(stage, TODAY, stage.make_keys(TODAY))
            primary, _ = pair.names_by_role(Command(stage, TODAY, pair.members, keyed=True))
            baton = Command(stage, OLD, [self.start_relay(stage, pair)])
            holder = baton.hold("job")
            kill_together(pair.processes[primary])
            baton("run", "other", "--", "true")
            self.assertEqual(baton.run("run", "-n", "job", "--", "true").returncode, 75)
            holder.stdin.close()
            self.assertEqual(holder.wait(PATIENCE), 0)

    def test_a_relay_says_that_old_brokers_need_an_upgrade(self):
        with Stage() as stage:
            self.start_relay(stage, Pair(stage, OLD, stage.make_keys(OLD)))
            eventually("the advice", lambda: "upgrade it" in (stage.folder / "relay.log").read_text())


class Rollback(TestWithControls):
    def test_0_1_opens_the_folders_that_today_has_used(self):
        for deployment in folders.DEPLOYMENTS:
            with self.subTest(deployment), Stage() as stage:
                restored = folders.Restored(stage, deployment, OLD)
                restored.observe(TODAY)
                holds = [fact for fact in facts.load("folders.txt", [deployment]) if "is held" in fact[1]]
                facts.require(holds, restored.observe(OLD))

    def test_0_1_opens_a_folder_that_today_has_made(self):
        with Stage() as stage:
            address, flags = stage.address(), stage.make_keys(TODAY)
            broker = stage.serve(TODAY, "lone", address, *flags)
            handles, _ = folders.fill(Command(stage, TODAY, [address], keyed=True))
            baton = Command(stage, OLD, [address], keyed=True)
            before = folders.tokens(baton, *"detached shared permit value minimum plain kept".split())
            self.assertTrue(all(before.values()), before)
            kill_together(broker)
            stage.serve(OLD, "lone", address, *flags)
            eventually("the holders to return", lambda: folders.tokens(baton, *before) == before)
            baton("renew", handles["detached"])

    def test_control_0_1_refuses_what_the_quick_check_says_it_does(self):
        for name, change in store.CHANGES_THAT_0_1_REFUSES.items():
            with self.subTest(name), Stage() as stage:
                restored = folders.Restored(stage, next(iter(folders.DEPLOYMENTS)), OLD)
                change(stage.folder / "lone")
                broker = stage.start("lone", OLD.program("batond"), *restored.flags, "--data", "lone",
                                     "--listen", restored.members[0])
                self.assertEqual(broker.wait(PATIENCE), 1)
                self.assertIn("upgrade", (stage.folder / "lone.log").read_text())


class RollingUpgrade(TestWithControls):
    """Of a pair and a witness with keys, under load from old and new clients."""

    def start(self, stage, build, locking="locked"):
        self.pair = Pair(stage, build, stage.make_keys(build))
        self.baton = Command(stage, build, self.pair.members, keyed=True)
        self.baton.await_whole_pair()
        self.handle = self.baton("acquire", "detached", "--ttl", "1h")
        self.load = Load(stage, self.pair.members, [(OLD, OLD), (OLD, TODAY), (TODAY, TODAY)], locking)

    def settle(self):
        """Returns the primary and the standby, once every client has had turns from that primary."""
        names = self.pair.names_by_role(self.baton)
        self.load.await_progress()
        return names

    def replace_members(self, before, after):
        """Follows docs/upgrading.md, and in the middle has each release take over from the other's crash."""
        first, second = self.settle()
        self.pair.restart(second, after)
        for crashing, build in ((first, before), (second, after)):
            if self.settle()[0] != crashing:  # A stall may have caused a failover.
                self.baton("switchover")
                self.settle()
            kill_together(self.pair.processes[crashing])
            self.load.await_progress()
            self.pair.restart(crashing, build)
        self.settle()
        self.baton("switchover")
        self.settle()
        self.pair.restart(first, after)
        self.settle()

    def replace_witness(self, build):
        self.pair.restart("witness", build)
        eventually("a switchover through that witness", lambda: self.baton.run("switchover").returncode == 0)
        self.settle()

    def finish(self):
        self.baton("renew", self.handle)
        self.load.finish()

    def test_upgrade_and_rollback_with_the_witness_first(self):
        with Stage() as stage:
            self.start(stage, OLD)
            for before, after in ((OLD, TODAY), (TODAY, OLD)):
                self.replace_witness(after)
                self.replace_members(before, after)
            self.finish()

    def test_rollback_of_a_group_that_began_today_with_the_witness_last(self):
        with Stage() as stage:
            self.start(stage, TODAY)
            for before, after in ((TODAY, OLD), (OLD, TODAY)):
                self.replace_members(before, after)
                self.replace_witness(after)
            self.finish()

    def test_control_a_lost_update(self):
        with Stage() as stage:
            self.start(stage, TODAY, locking="unlocked")
            with self.notices("updates were lost"):
                self.finish()

    def test_control_a_lost_lock(self):
        with Stage() as stage:
            self.start(stage, TODAY)
            self.baton("evict", "client-0")
            with self.notices("client-0 failed"):
                self.finish()


if __name__ == "__main__":
    unittest.main()
