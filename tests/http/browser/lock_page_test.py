"""The page of one lock: who is in the way, when it passes on, and how to free it."""
import re
import subprocess

from brokers import start_with_keys
from chromium import PHONE
from processes import wait_for


def seconds_in(text, phrase):
    return int(re.search(rf"{phrase} (\d+)s", text)[1])


def test_the_time_at_which_a_lock_passes_on_is_real(browser, broker):
    lease = ["--session-timeout", "20s"]
    broker.claim("readers", "living", "--shared")
    for name, *options in (["minimum", "--min-hold", "50s"], ["ttl", "--ttl", "9s"], ["readers", "--shared"]):
        broker.claim(name, f"dead-{name}", *lease, *options).kill()
    browser.open(broker.site)
    wait_for(lambda: len(browser.texts(".forecast")) == 3)
    minimum, ttl, readers = (browser.text(f"tr[data-key={name}]") for name in ("minimum", "ttl", "readers"))
    assert seconds_in(minimum, "passes on in") > 20 and seconds_in(minimum, "minimum hold ends in") > 20
    assert seconds_in(ttl, "passes on in") < 9
    assert "passes on only when other holders" in readers and "passes on in" not in readers


def test_a_whole_queue_can_be_read_and_searched(browser, broker):
    labels = [f"worker-2{number}" for number in range(110)] + ["worker-2"]
    for label in ["holder", *labels]:
        broker.session(label).claim("hot")
    browser.open(broker.site + "#worker-2")
    wait_for(lambda: browser.texts("#locks .found .label")[:1] == ["worker-2"])
    browser.click("#locks .more")
    browser.await_texts("#waiters .label", ["worker-2", *labels[:99]])
    assert browser.texts("#waiters .place")[:2] == ["111", "1"]
    browser.open(broker.page_of("hot"))
    browser.await_texts("#waiters .label", labels[:100])
    browser.click("#waiters-pages .next")
    browser.await_texts("#waiters .label", labels[100:])


def test_commands_give_a_shell_the_exact_name_and_label(browser, broker):
    name = b"-x 'a' \"$(exit)\" `b` \\' !! %s \xff\x1b\xc2\xa0\xc3\xa9  *\n"
    label = b"-it's;\t~ $HOME"
    session = broker.session(label)
    hold, _ = session.claim(name, name)
    session.run_until(lambda: hold.token)
    browser.open(broker.site)
    browser.click("#locks .name")
    browser.click("#holders summary")
    browser.click("#waiters summary")
    browser.click("#waiters .copy")
    commands = browser.texts(".command code")
    assert browser.evaluate("getSelection().toString()") == commands[1]
    choices = [b"--token", b"%d" % hold.token], [b"--waiter=" + label]
    for command, options in zip(commands, choices, strict=True):
        for shell in ("sh", "bash"):
            script = "baton() { printf '%s\\0' \"$@\"; }; " + command
            words = subprocess.run([shell, "-c", script], capture_output=True, check=True).stdout.split(b"\0")
            assert words == [b"revoke", *options, b"--broker", broker.address.encode(), b"--", name, b""]


def test_the_dead_one_of_eight_permit_holders_is_first_and_can_be_revoked(browser, stack, tmp_path):
    broker = start_with_keys(stack, tmp_path)
    pod = "system:serviceaccount:payments-production:worker@payments-reconciliation-7d9f8b6c5d-{}" \
          ".payments-production.svc.cluster.local:1"
    labels = [pod.format(f"x{number}k4p") for number in range(8)]
    holders = [broker.claim("pool", label, "--limit", "8", "--session-timeout", "50s") for label in labels]
    broker.claim("pool", "next", "--limit", "8")
    holders[6].kill()
    browser.open(broker.site)
    browser.await_phrases("#locks", "disconnected", "1 in trouble", "a permit passes on in")
    shown = browser.texts("#locks td:nth-child(2) .label")
    assert [re.search(r"x(\d)k4p", label)[1] for label in shown] == list("60123")

    browser.resize(PHONE)
    browser.click("#locks .more")
    browser.await_texts("#holders .label", [labels[6], *labels[:6], labels[7]])
    assert browser.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
    assert browser.texts("#holders mark") == list("60123457")

    [command] = browser.texts(".command code")
    assert "an admin's key" in browser.text(".command")
    subprocess.run(["sh", "-c", command], env=broker.env, check=True)
    [remark] = wait_for(lambda: [text for text in browser.texts("#holders .bad") if "revoked" in text])
    assert seconds_in(remark, "its hold ends in") <= 50
    assert [holder.poll() is None for holder in holders] == [number != 6 for number in range(8)]
