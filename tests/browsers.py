"""Chromium, as a desktop and as a phone."""

import shutil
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


def is_seen(locator):
    """Whether its first and last lines are on screen, and under nothing else."""
    return locator.evaluate("""element => {
        const lines = [...element.getClientRects()];
        return lines.length > 0 && [lines[0], lines.at(-1)].every(box => element.contains(
            document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2)));
    }""")
