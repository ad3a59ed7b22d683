"""Headless Chromium, driven through chromedriver's WebDriver protocol."""
import base64
import contextlib
import json
import os
import urllib.request

from processes import free_port, listens, running, wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
DESKTOP, PHONE = (1280, 900), (360, 740)
ENTER, SELECT_ALL = "\ue007", "\ue009a\ue000"


class Browser:
    def __init__(self, port, profile):
        self.url = f"http://127.0.0.1:{port}/session"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        # Chromium cannot start its sandbox as root.
        flags = FLAGS + [f"--user-data-dir={profile}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        wishes = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": wishes}})["sessionId"]

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, method=method)
        with self.opener.open(request, timeout=60) as response:
            return json.load(response)["value"]

    def devtools(self, command, **params):
        return self.call("/goog/cdp/execute", {"cmd": command, "params": params})

    def resize(self, size):
        self.devtools("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1],
                      deviceScaleFactor=1, mobile=size == PHONE)

    def open(self, url):
        self.call("/url", {"url": url})

    def evaluate(self, expression):
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def each(self, selector, expression):
        """The expression for each element `e` that is rendered."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})].filter(e => e.checkVisibility())"
        return self.evaluate(f"{elements}.map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return "\n".join(self.each(selector, "e.innerText"))

    def await_texts(self, selector, expected):
        wait_for(lambda: self.texts(selector) == expected, lambda: self.texts(selector))

    def await_phrases(self, selector, *phrases):
        """Returns the text once it has them all."""
        def text_with_all():
            text = self.text(selector)
            return all(phrase in text for phrase in phrases) and text
        return wait_for(text_with_all, lambda: self.text(selector))

    def act(self, selector, action, **body):
        wait_for(lambda: self.texts(selector), lambda: f"There is no {selector}")
        [element] = self.call("/element", {"using": "css selector", "value": selector}).values()
        self.call(f"/element/{element}/{action}", body)

    def click(self, selector):
        self.act(selector, "click")

    def type(self, selector, text):
        self.act(selector, "value", text=text)

    def take_log(self):
        return self.call("/se/log", {"type": "browser"})

    def save_screenshots(self, stem):
        for scheme in ("dark", "light"):
            self.devtools("Emulation.setEmulatedMedia",
                          features=[{"name": "prefers-color-scheme", "value": scheme}])
            with open(f"{stem}-{scheme}.png", "wb") as file:
                file.write(base64.b64decode(self.call("/screenshot")))


@contextlib.contextmanager
def open_browser(profile):
    port = free_port()
    with running("chromedriver", f"--port={port}"):
        wait_for(lambda: listens(port))
        browser = Browser(port, profile)
        try:
            yield browser
        finally:
            browser.call("", method="DELETE")
