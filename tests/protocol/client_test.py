"""Runs the client of client.py against the `batond` and `baton` on PATH."""

import select
import subprocess
import tempfile
import unittest

from client import Client, Refusal, now

TIMEOUT_SECONDS = 1.5
BUSY = 75


class ProtocolTest(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        self.address = f"ipc://{self.folder}/socket"
        self.broker = self.start_broker()
        self.client = Client(self.address, "independent", TIMEOUT_SECONDS)
        self.addCleanup(self.client.close)
        self.client.open()

    def start(self, *command):
        process = self.enterContext(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def start_broker(self):
        return self.start("batond", "--listen", self.address, "--data", f"{self.folder}/data",
                          "--log-level", "warning")

    def restart_broker(self):
        before = self.client.epoch
        self.broker.kill()
        self.broker.wait()
        self.broker = self.start_broker()
        self.client.run_until(lambda: self.client.epoch > before)

    def start_rival(self, name, *options):
        """Prints its token once it has the lock, and keeps that until its input ends."""
        return self.start("baton", "--broker", self.address, "run", *options, name,
                          "-c", 'echo "$BATON_TOKEN"; cat')

    def token_of(self, rival):
        self.client.run_until(lambda: select.select([rival.stdout], [], [], 0)[0])
        return int(rival.stdout.readline())

    def finish(self, rival):
        rival.stdin.close()
        self.client.run_until(lambda: rival.poll() is not None)
        return rival.returncode

    def test_takes_turns_with_baton_run(self):
        first = self.client.acquire("orders")
        self.assertEqual(self.finish(self.start_rival("orders", "--nonblock")), BUSY)

        rival = self.start_rival("orders")
        self.client.release(first)
        rival_token = self.token_of(rival)
        self.assertGreater(rival_token, first.token)

        second = self.client.ask("orders")
        self.client.run_until(lambda: second.rank)
        self.assertFalse(self.client.holds(second))
        self.assertEqual(self.finish(rival), 0)
        self.client.run_until(lambda: self.client.holds(second))
        self.assertGreater(second.token, rival_token)

        self.client.leave()
        self.assertEqual(self.finish(self.start_rival("orders", "--nonblock")), 0)

    def test_keeps_a_hold_and_a_wait_through_a_restart(self):
        hold = self.client.acquire("orders")
        rival = self.start_rival("stock")
        rival_token = self.token_of(rival)
        wait = self.client.ask("stock")
        self.client.run_until(lambda: wait.rank)

        self.restart_broker()
        old_leases_end = now() + TIMEOUT_SECONDS * 1e6
        self.client.run_until(lambda: self.client.lease > old_leases_end)
        self.assertTrue(self.client.holds(hold))
        self.assertFalse(self.client.holds(wait))
        self.assertEqual(self.finish(self.start_rival("orders", "--nonblock")), BUSY)

        self.assertEqual(self.finish(rival), 0)
        self.client.run_until(lambda: self.client.holds(wait))
        self.assertGreater(wait.token, rival_token)
        self.client.release(hold)
        self.assertGreater(self.token_of(self.start_rival("orders")), hold.token)

    def test_is_told_what_is_wrong_with_a_request(self):
        with self.assertRaisesRegex(Refusal, "name"):
            self.client.acquire("x" * 1025)
        self.assertTrue(self.client.holds(self.client.acquire("x" * 1024)))


if __name__ == "__main__":
    unittest.main()
