"""Whether a page says how far it can be trusted."""
import re
import signal
import time

from chromium import PHONE
from processes import wait_for

IS_IN_VIEW = "e.contains(document.elementFromPoint(e.getBoundingClientRect().x + 20, " \
             "e.getBoundingClientRect().y + 10))"


def test_a_silent_broker_is_plainly_stale_within_three_seconds(browser, broker):
    broker.session("crowd").claim(*(f"lock/{number}" for number in range(60)))
    browser.resize(PHONE)
    browser.open(broker.site)
    browser.await_phrases("body", "Primary", "lock/59")
    browser.evaluate("scrollTo(0, 3000)")
    # The page notes the moment, so that the test's own delays do not count.
    browser.evaluate("new MutationObserver(() => { window.warnedAt ??= Date.now() })"
                     ".observe(document.getElementById('freshness'), { childList: true })")
    broker.process.send_signal(signal.SIGSTOP)
    frozen_at = time.time()
    assert re.search(r"since \d\d:\d\d:\d\d", browser.await_phrases("#freshness", "Out of date"))
    assert browser.evaluate("window.warnedAt") / 1000 - frozen_at < 3
    assert browser.texts("#state.bad") == ["No answer"]
    assert browser.each("#freshness p", IS_IN_VIEW) == [True]

    broker.process.send_signal(signal.SIGCONT)
    browser.await_texts("#state.good, #freshness p", ["Primary"])
    broker.process.kill()
    browser.await_phrases("#freshness", "cannot reach the broker")


def test_a_paused_page_is_not_green(browser, broker):
    browser.open(broker.site)
    browser.await_texts("#state.good, #locks .empty", ["Primary", "No lock is held."])
    browser.click("#pause")
    assert browser.texts("#state:not(.good)") == ["Paused"]
    assert re.search(r"stood at \d\d:\d\d:\d\d", browser.text("#freshness"))
    broker.session("late").claim("job")
    browser.click("#pause")
    browser.await_texts("#state.good, #freshness p, #locks .name", ["Primary", "job"])


def test_a_standby_has_no_figures_and_links_to_the_primary(browser, pair):
    primary, standby = pair
    primary.run("acquire", "job", "--label", "holder")
    for page, shown in ((standby.page_of("job"), "#holders"), (standby.site + "#job", "#locks")):
        browser.open(page)
        text = browser.await_phrases("body", "Standby, in sync", "the dashboard of the primary")
        assert not re.search(r"Held\s+0|Sessions|No lock|nobody|Grants a second", text)
        browser.click("main .way[href^=http]")
        browser.await_phrases(shown, "holder")
        assert browser.evaluate("location.href") == page.replace(standby.site, primary.site)
    wait_for(lambda: browser.each("#group a", "e.href") == [standby.site + "#job"])
