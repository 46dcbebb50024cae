"""Photograph the page of a saved trace, for the builders' guide.

kemrp solve "PROBLEM" --trace run.json
python benchmarks/screenshot.py run.json
"""

import argparse
import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from kemrp.pages.rendering import saved_page
from kemrp.traces.spans import read_traces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[1] / "docs" / "page.png")
    parser.add_argument("--width", type=int, default=1100)
    parser.add_argument("--hints", type=int, default=2, help="how many hints to open")
    arguments = parser.parse_args()
    html = saved_page(read_traces(arguments.trace), arguments.trace.stem)
    with sync_playwright() as playwright:
        as_root = os.name == "posix" and os.geteuid() == 0
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), chromium_sandbox=not as_root)
        page = browser.new_page(viewport={"width": arguments.width, "height": 600}, device_scale_factor=1.5)
        page.set_content(html)
        for hint in page.locator(".hint").all()[: arguments.hints]:
            hint.evaluate("hint => hint.open = true")
        page.screenshot(path=arguments.out, full_page=True)
    print(arguments.out)


if __name__ == "__main__":
    main()
