import threading
from concurrent.futures import ThreadPoolExecutor

from agents import Failure
from conftest import LANGUAGES
from services import Brokers, eventually


def test_five_languages_lose_no_update_while_the_primary_is_killed(tmp_path, cleanup, start_agent):
    pair = Brokers(tmp_path, pair=True)
    cleanup(pair.stop)
    agents = {language: start_agent(language, pair) for language in LANGUAGES}
    counter = tmp_path / "counter"
    counter.write_text("0")
    added, tokens, stop = dict.fromkeys(agents, 0), [], threading.Event()

    def work(language):
        agent = agents[language]
        while not stop.is_set():
            lock = agent.do("acquire", name="counter")
            tokens.append(int(lock["token"]))
            agent.do("add", file=counter)
            added[language] += 1
            try:
                agent.do("release", lock=lock["id"])
            except Failure as failure:
                # A release that is sent again through another gateway finds its work done.
                assert (language, str(failure)) == ("http", "lost")

    def await_progress():
        before = dict(added)
        eventually(
            lambda: any(w.done() for w in workers) or all(added[one] >= before[one] + 20 for one in added)
        )

    with ThreadPoolExecutor(len(agents)) as pool:
        workers = [pool.submit(work, language) for language in agents]
        try:
            for _ in range(3):
                await_progress()
                primary = pair.primary()
                primary.kill()
                await_progress()
                primary.start()
                pair.await_health()
        finally:
            stop.set()
        for worker in workers:
            worker.result()
    assert int(counter.read_text()) == sum(added.values())
    assert tokens == sorted(set(tokens))
