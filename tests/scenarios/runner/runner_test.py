"""A story that is wrong must fail, and say where. The argument is the path of baton-scenarios."""

import pathlib
import subprocess
import sys
import tempfile
import unittest

RUNNER = sys.argv.pop(1)
STORY = "world\nclient ann\nlock = ann hold a\nshow lock\n-> lock: held\n"


class Runner(unittest.TestCase):
    def play(self, text, *options):
        with tempfile.TemporaryDirectory() as folder:
            story = pathlib.Path(folder, "story.txt")
            story.write_bytes(text.encode())
            result = subprocess.run([RUNNER, *options, story], capture_output=True, text=True)
            return result.returncode, result.stdout, story.read_text()

    def test_a_true_story_passes_with_either_line_ending(self):
        self.assertEqual(self.play(STORY)[0], 0)
        self.assertEqual(self.play(STORY.replace("\n", "\r\n"))[0], 0)

    def test_wrong_or_missing_output_fails_at_its_line(self):
        for wrong in STORY.replace("held", "pending"), STORY.replace("-> lock: held\n", ""):
            code, output, _ = self.play(wrong)
            self.assertEqual(code, 1)
            self.assertIn("story.txt:4: show lock", output)

    def test_an_unknown_command_fails(self):
        code, output, _ = self.play(STORY + "explode\n")
        self.assertEqual(code, 1)
        self.assertIn("story.txt:6", output)

    def test_every_variant_is_played(self):
        code, output, _ = self.play("vary state: held | pending\n" + STORY.replace("held", "$state"))
        self.assertEqual(code, 1)
        self.assertIn("$state as 'pending'", output)

    def test_a_rewrite_puts_in_what_was_printed(self):
        self.assertEqual(self.play(STORY.replace("held", "pending"), "--rewrite")[2], STORY)


unittest.main()
