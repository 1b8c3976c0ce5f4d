"""Take a picture of a page written by `gistkit summarize --html`, with one summary sentence lit.

Needs playwright, and `chromium` on the PATH.
"""

import argparse
import shutil
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sentence", type=int, default=1, help="the sentence to light, from 1")
    parser.add_argument("--width", type=int, default=1200)
    parser.add_argument("--height", type=int, default=880)
    parser.add_argument("--scale", type=float, default=1.5, help="pixels of the picture to one of the page")
    arguments = parser.parse_args()

    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": arguments.width, "height": arguments.height},
            device_scale_factor=arguments.scale,
            reduced_motion="reduce",
        )
        page.goto(arguments.page.resolve().as_uri())
        page.locator(".sentence").nth(arguments.sentence - 1).click()
        page.screenshot(path=arguments.out)


if __name__ == "__main__":
    main()
