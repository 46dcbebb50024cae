"""Photograph the class book after three weeks of the example class, for the README and the teachers' guides.

python -m benchmarks.class_picture
"""

import base64
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
KEMRP = [sys.executable, "-P", "-m", "kemrp"]
EXAMPLES = {
    "en": (ROOT / "examples/class", "class.png", "5B", ["Week 1", "Week 2", "Week 3"]),
    "zh": (ROOT / "examples/class/zh", "class.zh.png", "五（2）班", ["第一周", "第二周", "第三周"]),
}


def kemrp(*arguments: object) -> str:
    return subprocess.run([*KEMRP, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True).stdout


def mark_three_weeks(example: Path, name: str, titles: list[str], folder: Path) -> None:
    """In the third, each pupil answers the next sheet and gets at most one problem wrong."""
    options = ["--trust-key", "--class", name, "--title"]
    marks = kemrp("mark", example / "worksheet.csv", example / "answers.csv", "--json", *options, titles[0])
    kemrp("mark", example / "week-2.csv", example / "week-2-answers.csv", *options, titles[1])
    made = kemrp("practice", "--for", name, "--count", 1, "--json", "--out", folder / "next.csv")
    key = [json.loads(line)["answer"] for line in made.splitlines()]
    with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as file:
        (writer := csv.writer(file)).writerow(["Name", *range(1, len(key) + 1)])
        for row, pupil in enumerate(dict.fromkeys(json.loads(line)["pupil"] for line in marks.splitlines())):
            writer.writerow([pupil, *("999" if place == row - 1 else each for place, each in enumerate(key))])
    kemrp("mark", folder / "next.csv", folder / "answers.csv", *options, titles[2])


def photograph(address: str, language: str, picture: Path) -> None:
    with sync_playwright() as playwright:
        as_root = os.name == "posix" and os.geteuid() == 0
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), chromium_sandbox=not as_root)
        page, shots = browser.new_page(viewport={"width": 1000, "height": 900}, locale=language), []
        for place in ("assignments/1", "classes/1/term"):
            page.goto(address.replace("/?", f"/{place}?"))
            shots.append(f'<img src="data:image/png;base64,{base64.b64encode(page.screenshot()).decode()}">')
        page = browser.new_page(viewport={"width": 2008, "height": 900})
        page.set_content(f'<body style="display:flex; gap:8px; margin:0; background:#bdb9ae">{"".join(shots)}')
        page.screenshot(path=picture)


def main() -> None:
    for language, (example, picture, name, titles) in EXAMPLES.items():
        with tempfile.TemporaryDirectory() as folder:
            os.environ["KEMRP_DATA_DIR"] = folder
            mark_three_weeks(example, name, titles, Path(folder))
            with subprocess.Popen([*KEMRP, "web", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
                try:
                    assert server.stdout
                    photograph(server.stdout.readline().strip(), language, ROOT / "docs" / picture)
                finally:
                    server.terminate()


if __name__ == "__main__":
    main()
