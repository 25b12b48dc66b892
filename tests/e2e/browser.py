"""Headless Chromium, driven over its debugging pipe with its network switched off."""

import base64
import json
import os
import select
import subprocess

KEY_CODES = {
    "Tab": 9,
    "Enter": 13,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
FLAGS = [
    "--headless",
    "--no-sandbox",  # which cannot start as root or in most containers
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--no-first-run",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
PATIENCE = 120


class Browser:
    """One tab. `problems` holds its script errors and warnings, and `requests` what it fetched."""

    def __init__(self, program, profile):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()

        def connect():
            # Chromium reads descriptor 3 and writes descriptor 4.
            for end, number in [(100, commands), (101, replies), (3, 100), (4, 101)]:
                os.dup2(number, end)

        self.process = subprocess.Popen(
            [program, *FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            close_fds=False,
            preexec_fn=connect,
        )
        os.close(commands)
        os.close(replies)
        self.pending, self.count, self.session, self.events = b"", 0, None, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        os.close(self.commands)
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.replies)

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.replies], [], [], PATIENCE)[0], "Chromium does not answer"
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has ended"
            self.pending += more
        message, self.pending = self.pending.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters}
        if self.session:
            message["sessionId"] = self.session
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def wait_for(self, method, wanted=lambda parameters: True):
        while not any(map(wanted, self.seen(method))):
            self.receive()

    @property
    def problems(self):
        return self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    @property
    def requests(self):
        return [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]

    def open(self, path, width=1440, height=900):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        self.wait_for("Page.loadEventFired")
        self.settle()

    def settle(self):
        """Waits for two frames to be drawn."""
        self("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def __call__(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The value of an expression in `node`, for each element that matches."""
        return self(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {expression})"
        )

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def centres(self, selector):
        return self.each(
            selector, "(b => [b.x + b.width / 2, b.y + b.height / 2])(node.getBoundingClientRect())"
        )

    def press(self, *keys):
        for key in keys:
            code = KEY_CODES.get(key) or ord(key.upper())
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            event = {"key": key, "windowsVirtualKeyCode": code}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def drag(self, start, end):
        for kind, (x, y) in [("Pressed", start), ("Moved", end), ("Released", end)]:
            buttons = {"button": "left", "buttons": int(kind != "Released"), "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **buttons)

    def click(self, selector):
        centre = self.centres(selector)[0]
        self.drag(centre, centre)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
