"""How well worksheets are read from Word, from PDF and from a tilted, noisy picture.

python benchmarks/worksheets.py DATA_DIR [--sheets 30] [--seed 0] [--show]

Half the sheets have GSM8K train problems and half Math23K valid ones. Chromium prints the PDFs.
"""

import argparse
import html
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unicodedata import normalize

import docx
import numpy as np
import pypdfium2
from PIL import Image, ImageFilter
from playwright.sync_api import Page, sync_playwright

from kemrp.evals.data.datasets import load_dataset
from kemrp.problems.parts import flags_of
from kemrp.problems.reader import read_file

PROBLEMS = 8
TITLES = {"en": ("Homework, week 4", "Name: ________"), "zh": ("四年级数学练习", "姓名：________")}


def write_sheet(stem: Path, problems: list[str], language: str, page: Page, rng: random.Random) -> None:
    title, name = TITLES[language]
    document = docx.Document()
    document.add_heading(title)
    document.add_paragraph(name)
    for problem in problems:
        document.add_paragraph(problem, "List Number")
    document.save(stem.with_suffix(".docx"))

    style = f"font: {rng.choice([11, 12])}pt/1.5 {rng.choice(['serif', 'sans-serif'])}; margin: 15mm"
    listed = "".join(f"<li style='margin-bottom: 8mm'>{html.escape(problem)}" for problem in problems)
    page.set_content(f"<body lang={language} style='{style}'><h2>{title}</h2><p>{name}<ol>{listed}</ol>")
    page.pdf(path=stem.with_suffix(".pdf"), width="210mm", height="380mm")

    picture = pypdfium2.PdfDocument(stem.with_suffix(".pdf"))[0].render(130 / 72).to_pil().convert("L")
    picture = picture.rotate(rng.uniform(1, 4) * rng.choice([-1, 1]), Image.BICUBIC, expand=True, fillcolor=255)
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.6)), float) * np.linspace(0.7, 0.95, picture.width)
    pixels += np.random.default_rng(rng.randrange(10**9)).normal(0, 10, pixels.shape)
    Image.fromarray(pixels.clip(0, 255).astype("uint8")).save(stem.with_suffix(".jpg"), quality=70)


def is_read(problem: str, read: str, is_picture: bool) -> bool:
    """Whole, but for spaces. From a picture: every number right and in order, and about as much text."""
    problem, read = ("".join(normalize("NFKC", text).split()) for text in (problem, read))
    if not is_picture:
        return problem == read
    numbers = [re.findall(r"\d+(?:[.,/]\d+)*%?", text) for text in (problem, read)]
    return numbers[0] == numbers[1] and abs(len(read) / len(problem) - 1) < 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds gsm8k/ and math23k/")
    parser.add_argument("--sheets", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the problems that were misread")
    asked = parser.parse_args()
    sets = {"en": load_dataset("gsm8k", "train", asked.data), "zh": load_dataset("math23k", "valid", asked.data)}
    rng, right, totals = random.Random(asked.seed), Counter(), Counter()
    flagged, silent = Counter(), Counter()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for number in range(asked.sheets):
            language, stem = list(sets)[number % 2], Path(folder, str(number))
            problems = [" ".join(each.text.split()) for each in rng.sample(sets[language], PROBLEMS)]
            write_sheet(stem, problems, language, page, rng)
            for suffix in (".docx", ".pdf", ".jpg"):
                rows = read_file(stem.with_suffix(suffix)).rows
                read, doubted = {row.id: row.text for row in rows}, {row.id for row in rows if flags_of(row)}
                for place, problem in enumerate(problems, 1):
                    is_right = is_read(problem, read.get(str(place), ""), suffix == ".jpg")
                    right[suffix, language] += is_right
                    totals[suffix, language] += 1
                    flagged[suffix, language] += str(place) in doubted
                    silent[suffix, language] += not is_right and str(place) not in doubted
                    if asked.show and not is_right:
                        print(f"{number}{suffix}, {place}: {problem}\n    {read.get(str(place))!r}")
    for key in sorted(totals):
        print(
            f"{' '.join(key)}: {right[key]} of {totals[key]}; {flagged[key]} flagged; {silent[key]} wrong with no flag"
        )


if __name__ == "__main__":
    main()
