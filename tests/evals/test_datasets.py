import hashlib
import re
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kemrp.core.errors import InputError, KemrpError
from kemrp.evals.data import datasets
from kemrp.evals.data.datasets import DATASETS, load_dataset
from kemrp.maths.answers.grading import grade
from kemrp.problems.reader import Problem, read_problems

ROWS = {
    "mawps": {"test": 2065},
    "mathqa": {"test": 2985, "valid": 4475},
    "math23k": {"test": 1000, "valid": 1000},
    "ape210k": {"test": 5000, "valid": 5000},
    "cm17k": {"test": 1704, "valid": 1703},
    "gsm8k": {"test": 1319, "train": 7473},
    "math500": {"test": 500},
}
CONTENT = b'{"question": "What is 50 times 50?", "answer": "50*50=2500\\n#### 2,500"}\n'
PUBLISHED = [Problem("1", "What is 50 times 50?", "2500")]


@pytest.mark.parametrize(("name", "split"), [(name, split) for name in DATASETS for split in DATASETS[name].splits])
def test_every_row_loads_and_its_gold_alone_is_right(shared_data, name, split):
    problems = load_dataset(name, split, shared_data / "benchmarks")
    assert len({problem.id for problem in problems}) == len(problems) == ROWS[name][split]
    for problem in {(each.gold, str(each.options)): each for each in problems}.values():
        gold, options = problem.gold, problem.options
        if options:
            others = (letter for letter in options if options[letter].strip(" .") != options[gold].strip(" ."))
            changed = next(others, "987654321")  # Two rows offer one option five times.
        else:
            changed = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 7), gold, count=1)
            changed = "987654321" if changed == gold else changed  # Some of MATH's answers have no digit.
        assert grade(gold, gold, options) and not grade(changed, gold, options), problem


def test_the_traps_of_the_files_are_avoided(shared_data):
    def load(name):
        return {problem.id: problem for problem in load_dataset(name, "test", shared_data / "benchmarks")}

    cm17k = load("cm17k")
    assert "平行四边形" in cm17k["1118"].text and cm17k["20263"].gold == "3, -5"
    assert not any(re.search(r"\(|temp_", problem.gold) for problem in load("math23k").values())
    assert not any("####" in problem.question or "<<" in problem.question for problem in load("gsm8k").values())
    for problem in load("mathqa").values():
        assert re.findall(r"^\((.)\) (?![a-e] \))", problem.question, re.MULTILINE) == list("abcde")


@pytest.mark.parametrize("name", ["math23k", "cm17k", "mawps"])
def test_a_published_file_also_reads_as_a_users_own(shared_data, name):
    own = read_problems(shared_data / "benchmarks" / name / DATASETS[name].splits["test"].name)
    named = load_dataset(name, "test", shared_data / "benchmarks")
    assert [(each.id, each.text.split(), each.gold) for each in own] == [
        (each.id, each.text.split(), each.gold) for each in named
    ]


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The file behind a loopback server that stands in for GitHub."""
    file = datasets.File("test.jsonl", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(DATASETS, "gsm8k", replace(DATASETS["gsm8k"], splits={"test": file}))
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    path = tmp_path / "site" / DATASETS["gsm8k"].origin / file.name
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}")
        yield path
        server.shutdown()


def test_a_download_is_cached(published):
    assert load_dataset("GSM8K") == PUBLISHED
    published.unlink()
    assert load_dataset("gsm8k") == PUBLISHED


def test_a_damaged_cache_is_replaced(published, tmp_path):
    load_dataset("gsm8k")
    [cached] = (tmp_path / "cache").rglob("*.jsonl")
    cached.write_bytes(CONTENT[:20])
    assert load_dataset("gsm8k") == PUBLISHED and cached.read_bytes() == CONTENT


def test_a_failed_download_says_why_and_leaves_nothing(published, tmp_path):
    published.write_bytes(CONTENT.replace(b"2,500", b"2,501"))
    with pytest.raises(KemrpError, match=r"SHA-256.*--data-dir"):
        load_dataset("gsm8k")
    published.unlink()
    with pytest.raises(KemrpError, match=r"HTTP 404.*--data-dir"):
        load_dataset("gsm8k")
    assert not list((tmp_path / "cache").iterdir())


def test_a_server_that_hangs_up_is_one_line(published, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda handler: None)
    with pytest.raises(KemrpError, match=r"Cannot download .*disconnected"):
        load_dataset("gsm8k")


def test_a_data_folder_is_checked_and_never_filled(published, tmp_path):
    with pytest.raises(InputError, match=r"test\.jsonl is missing"):
        load_dataset("gsm8k", "test", tmp_path)
    (tmp_path / "gsm8k").mkdir()
    (tmp_path / "gsm8k/test.jsonl").write_bytes(CONTENT.replace(b"\n", b"\r\n"))
    assert load_dataset("gsm8k", "test", tmp_path) == PUBLISHED
    (tmp_path / "gsm8k/test.jsonl").write_bytes(CONTENT * 2)
    with pytest.raises(InputError, match="differs from the published file"):
        load_dataset("gsm8k", "test", tmp_path)


@pytest.mark.parametrize(("name", "split", "message"), [("math", "test", "are: mawps"), ("mawps", "dev", "has: test")])
def test_unknown_names_are_refused(published, name, split, message):
    with pytest.raises(InputError, match=message):
        load_dataset(name, split)
