"""A lock's history, and what operators have done to it."""
import re
import subprocess

from chromium import PHONE
from processes import wait_for


def test_the_history_says_who_was_in_a_late_jobs_way(browser, broker):
    hog, nightly, other = (broker.session(label) for label in ("<i>hog", "nightly", "other"))
    hold = hog.acquire("backup")
    [wait] = nightly.claim("backup")
    nightly.run_until(lambda: wait.rank)
    broker.run("pause", "back", "--reason", "new disks")
    hog.release(hold)
    hog.claim()
    broker.run("resume", "back")
    nightly.run_until(lambda: wait.token)
    nightly.release(wait)
    for _ in range(60):
        other.release(other.acquire("backup"))
    other.leave()
    wait_for(lambda: len(broker.get("api/history?name=backup&filter=other")["entries"]) == 60)

    browser.open(broker.site + "#backup")
    browser.click("#by-name a")
    browser.await_texts(".event .line .label", ["other"] * 40)
    browser.click(".pager .earlier")
    browser.await_texts(".event .line .label", ["other"] * 20 + ["nightly", "<i>hog"])
    browser.type("#filter", "nightly")
    browser.await_texts(".event .line .label", ["nightly"])
    browser.click(".event .way")
    why = browser.await_phrases(".event:first-child .why", "behind <i>hog for", "new disks")
    assert re.search(r"paused until \d\d:\d\d:\d\d", why)
    assert browser.texts(".action .line b") == ["resume", "pause"]
    browser.resize(PHONE)
    assert browser.evaluate("document.documentElement.scrollWidth") <= PHONE[0]


def test_a_pause_shows_with_its_reason_and_the_command_that_ends_it(browser, broker):
    broker.run("acquire", "deploy it/web", "--ttl", "1h", "--label", "script")
    broker.run("pause", "deploy it/", "--reason", "<b>new disks", "--label", "ops")
    browser.open(broker.site)
    browser.await_phrases("#pauses", "deploy it/ are paused: <b>new disks. By ops")
    browser.await_texts("#locks .tag", ["paused"])
    browser.click("#locks .name")
    browser.await_phrases("#facts", "deploy it/ are paused: <b>new disks")
    browser.click("#facts summary")
    browser.click("#holders summary")
    subprocess.run(["sh", "-ec", "\n".join(browser.texts(".command code"))], check=True)
    browser.await_texts("#holders li, #facts .notice", ["nobody"])
    browser.await_phrases(".event.hold", "script", "revoked")
