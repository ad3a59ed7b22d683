"""What the overview shows, and how an operator finds things in it."""
import re

from brokers import Broker
from chromium import ENTER, PHONE, SELECT_ALL
from processes import wait_for

NAMES = "#locks td > .name"


def test_markup_stays_text_behind_a_password(browser, stack, tmp_path):
    name, value = "<script>window.attacked = 1</script>", "</td><iframe>"
    holder, waiter = '"><img src=x onerror="window.attacked = 1">', "<b>patient</b>"
    (tmp_path / "password").write_text("sesame\n")
    broker = Broker(stack, tmp_path, "--http-password-file", f"{tmp_path}/password")
    broker.run("acquire", "plain", "--ttl", "1h")
    broker.run("acquire", name, "--ttl", "1h", "--label", holder, "--value", value)
    broker.run("acquire", name + "/brief", "--ttl", "500ms", "--label", holder)
    broker.run("acquire", name, "--timeout", "300ms", code=75)
    broker.claim(name, waiter)

    browser.open(broker.site.replace("//", "//anyone:sesame@"))
    browser.await_texts(NAMES, [name, "plain"])
    assert browser.texts("#locks tr:first-child .label") == [holder, waiter]
    assert value in browser.text("#locks")
    browser.await_texts("#contended a", [name])
    browser.await_texts("#incidents a", [holder, name + "/brief"])
    browser.await_texts("#waits-legend", ["1 now"])
    assert browser.texts("main script, main img, main iframe, #locks b") == []
    browser.click("#incidents .label")
    browser.await_texts("#locks .found .label", [holder])

    browser.click(NAMES)
    browser.await_texts("#name, .claims .label", [name, holder, waiter])
    assert browser.texts("main script, main img, main iframe, .claims b") == []
    assert browser.evaluate("window.attacked") is None


def test_jobs_show_their_terms(browser, broker):
    broker.run("define", "gpus", "--items", "<i>,b,c", "--max-waiters", "9")
    broker.run("throttle", "api", "1/1h")
    broker.run("acquire", "gpus", "--permits", "2", "--supersede")
    broker.start("throttle", "api", "1/1h")
    broker.claim("gpus", "urgent", "--permits", "3", "--priority", "5", "--preempt")
    browser.open(broker.site)
    browser.await_phrases("#locks", "2 of 3 permits", "at most 9 waiters", "slots <i>, b", "told to stop",
                          "rate 1/1h", "needs 3 permits · priority 5 · preempt", "throttle",
                          "next turn in 59m")
    browser.open(broker.page_of("gpus"))
    browser.await_texts(".pool li", ["<i> held", "b held", "c free"])


def test_an_exact_match_is_first_and_pages_reach_the_rest(browser, broker):
    matches = [f"orders/2{number}" for number in range(150)]
    broker.session("crowd").claim(*matches, "orders/2", "other")
    browser.open(broker.site)
    browser.type("#filter", "orders/2")
    browser.await_texts(NAMES, ["orders/2", *matches[:99]])
    browser.click(".pager .next")
    browser.await_texts(NAMES, matches[99:])
    assert "101–151 of 151" in browser.text(".pager")
    browser.click(".pager .previous")
    browser.await_texts(NAMES, ["orders/2", *matches[:99]])


def test_a_sleeper_is_found_by_its_label(browser, broker):
    crowd = broker.session("crowd")
    # There are more than the broker reads in one turn.
    for number in range(1100):
        crowd.sleep("inbox", f"key-{number % 3}")
    broker.session("consumer-7").sleep("inbox", "not-empty")
    browser.open(broker.site + "#consumer-7")
    text = browser.await_phrases("#locks", "inbox", "asleep on the condition not-empty", "and 1,091 more")
    assert re.search(r"consumer-7\s+\d+m?s", text)
    browser.open(broker.page_of("inbox") + "&filter=consumer")
    browser.await_phrases("#sleeper-section", "1 of 1,101 match", "consumer-7", "not-empty")


def test_spaces_and_backslashes_are_found_and_can_be_seen(browser, broker):
    broker.session("crowd").claim("a b", "a  b", "a b ", " a b", "a\u00a0b", "C:\\x64\\\\bin", "plain")
    browser.open(broker.site)
    browser.await_phrases("#locks", "plain", "a\\xc2\\xa0b")
    looks = browser.each(NAMES, "[e.innerText, e.querySelectorAll('.space').length]")
    assert looks[:4] == [["a b", 0], ["a  b", 2], ["a b ", 1], [" a b", 1]]
    shown = "C:\\\\x64\\\\\\\\bin"
    for typed, found in ((" PLAIN ", ["plain"]), ("C:\\x64\\\\bin", [shown]),
                         ("a b ", ["a b ", "a b", " a b"]), (shown, [shown]), ("?&#", [])):
        browser.type("#filter", SELECT_ALL + typed)
        browser.await_texts(NAMES, found)


def test_the_keyboard_keeps_its_place(browser, broker):
    broker.session("first").claim("a")
    broker.session("second").claim("b")
    browser.open(broker.site)
    browser.type("#locks tr:nth-child(2) .label", "")
    broker.session("waiter").claim("b")
    browser.await_texts(NAMES, ["b", "a"])
    assert browser.texts(":focus") == ["second"]

    browser.type("#locks tr:nth-child(2) .label", ENTER)
    browser.await_texts(NAMES, ["a"])
    assert browser.each(":focus", "e.id") == ["lock-section"]


def test_a_phone_has_headings_and_short_rows(browser, broker):
    long_names = ["n" * 500 + letter + "n" * 523 for letter in "ab"]
    broker.run("acquire", "m" * 1024, "--ttl", "100ms", "--label", "l" * 256)
    broker.run("acquire", long_names[0], "--ttl", "1h")
    broker.start("run", *long_names, "--", "true")
    browser.resize(PHONE)
    browser.open(broker.site)
    browser.await_phrases("#locks", "Held by", "Queue", "also needs")
    wait_for(lambda: browser.texts("#incidents .name"))
    assert len(set(browser.texts(NAMES))) == 2
    assert max(browser.each("#locks tr, #incidents li", "e.offsetHeight")) < 300
    assert browser.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
    browser.evaluate("document.getElementById('lock-section').scrollIntoView()")
