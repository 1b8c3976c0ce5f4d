"""Chromium, as a desktop and as a phone; and Firefox."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

DESKTOP = {"viewport": {"width": 1200, "height": 700}}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def firefox(profile):
    """Yields `send(command, **parameters)` of Marionette. Playwright drives only its own build of Firefox."""
    program = (
        shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs Firefox on the PATH")
    )
    settings = {"marionette.port": 0, "network.dns.disabled": True, "browser.download.folderList": 2}
    settings["browser.download.dir"] = str(profile)
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps([*pair])[1:-1]});\n" for pair in settings.items())
    )
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            port = int(next(line for line in process.stdout if "Listening on port" in line).split()[-1])
            with socket.create_connection(("127.0.0.1", port), 120) as link, link.makefile("rb") as replies:

                def receive():
                    return json.loads(
                        replies.read(int(b"".join(iter(lambda: replies.read(1) or b":", b":"))))
                    )

                def send(name, /, **parameters):
                    message = json.dumps([0, 1, f"WebDriver:{name}", parameters])
                    link.sendall(f"{len(message)}:{message}".encode())
                    *_, error, result = receive()
                    assert error is None, error
                    return result.get("value", result)

                receive()  # its greeting
                send("NewSession", timeouts={"implicit": 60_000})
                yield send
        finally:
            process.terminate()


def small_targets(page):
    """The controls that are under 44 px. Sentences inside running text are not counted."""
    return page.evaluate("""[...document.querySelectorAll("a, button:not(.skip), summary, label, select")]
        .filter(one => one.checkVisibility() && Math.min(one.offsetWidth, one.offsetHeight) < 44)
        .map(one => one.outerHTML)""")


def is_seen(locator):
    """Whether its first and last lines are on screen, and under nothing else."""
    return locator.evaluate("""element => {
        const lines = [...element.getClientRects()];
        return lines.length > 0 && [lines[0], lines.at(-1)].every(box => element.contains(
            document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2)));
    }""")
