"""The dashboard in a real browser. scripts/test-dashboard runs it, with batond and baton on the PATH."""
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Browser, free_port, listens, open_browser, running, wait_for

NAME = "<script>window.attacked = 1</script>"
HOLDER = '"><img src=x onerror="window.attacked = 1">'
WAITER = "<b>patient</b>"
VALUE = "</td><iframe>"


def check_text_stays_text(browser: Browser) -> None:
    wait_for("both locks", lambda: browser.texts("#locks .name") == [NAME, "plain"])
    assert browser.texts("#locks tr:first-child .line a") == [HOLDER, WAITER]
    assert VALUE in browser.texts("#locks tr")[0]
    wait_for("the contended name", lambda: browser.texts("#contended a") == [NAME])
    wait_for("the expiry", lambda: browser.texts("#incidents a") == [HOLDER, NAME + "/brief"])
    wait_for("the chart", lambda: browser.texts("#waits-legend") == ["1 now"])
    assert browser.texts("main script, main img, main iframe, #locks b") == []
    assert browser.evaluate("window.attacked") is None


def check_filter(browser: Browser) -> None:
    browser.act("#filter", "value", text="PLA")
    wait_for("a search by name", lambda: browser.texts("#locks .name") == ["plain"])
    browser.act("#filter", "value", text="?&#")
    wait_for("an empty search", lambda: browser.texts("#locks .empty"))
    browser.act("#incidents a", "click")
    wait_for("a search by label", lambda: browser.texts("#locks .found a") == [HOLDER])
    assert browser.texts("#locks .name") == [NAME]


def check_jobs(browser: Browser, stack: contextlib.ExitStack, baton: list[str]) -> None:
    for words in (["define", "gpus", "--items", "<i>,b,c", "--max-waiters", "9"], ["throttle", "api", "1/1h"],
                  ["acquire", "gpus", "--permits", "2", "--supersede"]):
        subprocess.run([*baton, *words], check=True, capture_output=True)
    stack.enter_context(running(*baton, "acquire", "gpus", "--permits", "3", "--priority", "5", "--preempt"))
    stack.enter_context(running(*baton, "throttle", "api", "1/1h"))
    phrases = ["2 of 3 permits", "at most 9 waiters", "slots <i>, b", "told to stop", "rate 1/1h",
               "needs 3 permits · priority 5 · preempt", "throttle", "next turn in 59m"]
    wait_for("the jobs", lambda: all(phrase in " ".join(browser.texts("#locks tr")) for phrase in phrases))


def main(stack: contextlib.ExitStack) -> None:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    address, port = f"ipc://{folder}/broker", free_port()
    (folder / "password").write_text("sesame\n")
    broker = stack.enter_context(running(
        "batond", "--listen", address, "--data", f"{folder}/data", "--http", f"127.0.0.1:{port}",
        "--http-password-file", f"{folder}/password", "--log-level", "warning"))
    wait_for("batond", lambda: listens(port))

    def acquire(name: str, *options: str) -> int:
        command = ["baton", "--broker", address, "acquire", name, *options]
        return subprocess.run(command, capture_output=True).returncode

    assert acquire("plain", "--ttl", "1h") == 0
    assert acquire(NAME, "--ttl", "1h", "--label", HOLDER, "--value", VALUE) == 0
    assert acquire(NAME + "/brief", "--ttl", "500ms", "--label", HOLDER) == 0
    assert acquire(NAME, "--timeout", "300ms") == 75
    stack.enter_context(running("baton", "--broker", address, "acquire", NAME, "--label", WAITER))

    browser = stack.enter_context(open_browser(folder / "profile"))
    browser.call("/url", {"url": f"http://anyone:sesame@127.0.0.1:{port}/"})
    check_text_stays_text(browser)
    if len(sys.argv) > 1:
        browser.save_screenshot(sys.argv[1])
    check_jobs(browser, stack, ["baton", "--broker", address])
    check_filter(browser)
    # A script's error, a missing file and anything that the page's policy blocked would all be here.
    assert (messages := browser.call("/se/log", {"type": "browser"})) == [], messages

    broker.kill()
    wait_for("the page to say that it is stale", lambda: browser.texts("#state") == ["No answer"])
    print("The dashboard passed.")


if __name__ == "__main__":
    with contextlib.ExitStack() as cleanups:
        main(cleanups)
