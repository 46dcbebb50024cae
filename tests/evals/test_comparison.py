import csv
import json
import os
import re
import shutil
from xml.etree import ElementTree

import pytest
from scipy import stats

from kemrp.core.errors import InputError
from kemrp.evals.records import Manifest, Result
from kemrp.evals.reports.comparison import compare
from kemrp.evals.reports.report import as_text, write_report
from kemrp.evals.reports.sections import headline, sections

HOSTILE = '=1+1|<script>document.title="run"</script>\x1b[2J'


def save_run(out, method, results, dataset="mawps", **manifest):
    """`results` holds the fields of each result, or is a text of 1 for right, 0 for wrong and - for not run."""
    if isinstance(results, str):
        results = [{"id": str(n), "correct": mark == "1"} for n, mark in enumerate(results) if mark != "-"]
    usual = {"model": "m", "problems": len(results), "data_hash": dataset}
    (folder := out / method).mkdir(parents=True)
    (folder / "manifest.json").write_text(
        Manifest(method=method, dataset=dataset, **usual | manifest).model_dump_json()
    )
    lines = [
        Result(**{"id": str(n), "problem": "Secret text?", "gold": "4", "calls": 1} | fields).model_dump_json() + "\n"
        for n, fields in enumerate(results)
    ]
    (folder / "results.jsonl").write_text("".join(lines), "utf-8")
    return folder


def table(comparison, name, *columns):
    [section] = [section for section in sections(comparison) if section.name == name]
    header, rows = section.plain()
    return [tuple(row[header.index(column)] for column in columns) for row in rows]


@pytest.fixture
def two_sets(tmp_path):
    save_run(tmp_path / "runs/a", "fast", "1111111100")
    save_run(tmp_path / "runs/a", "cot", "1100000010")
    save_run(tmp_path / "runs/b", "fast", "11110", "cm17k")
    save_run(tmp_path / "runs/b", "cot", "10000", "cm17k")
    return tmp_path / "runs"


def test_stored_replies_are_graded_again_without_changing_the_run(tmp_path):
    passed_once = {"gold": "x < 5", "answer": "x > 5", "correct": True, "replies": ["The answer is x > 5"]}
    failed_once = {"gold": "1.5 km", "answer": "1500 m", "correct": False, "replies": ["The answer is 1500 m"]}
    stored = save_run(tmp_path, "cot", [passed_once, failed_once, failed_once]) / "results.jsonl"
    before = stored.read_bytes()
    assert table(compare([tmp_path]), "accuracy", "right") == [(1,)]
    assert table(compare([tmp_path], regrade=True), "accuracy", "right") == [(2,)]
    assert stored.read_bytes() == before


def test_the_headline_says_who_won_and_whether_that_is_evidence(two_sets, tmp_path):
    assert headline(compare([two_sets])).startswith(
        "On 15 problems, fast got 8 more right than cot: that is no evidence"
    )
    for method, mark in (("cot", "1"), ("fast", "0")):
        save_run(tmp_path / "clear", method, mark * 12)
    assert "cot got 12 more right than fast: that is evidence" in headline(compare([tmp_path / "clear"]))


def test_each_data_set_has_its_rows_and_they_are_pooled(two_sets):
    compared = compare([two_sets])
    assert table(compared, "accuracy", "data", "method", "problems", "right") == [
        ("mawps", "cot", 10, 3),
        ("mawps", "fast", 10, 8),
        ("cm17k", "cot", 5, 1),
        ("cm17k", "fast", 5, 4),
        ("pooled", "cot", 15, 4),
        ("pooled", "fast", 15, 12),
    ]
    assert table(compared, "differences", "data", "gained", "lost", "difference", "p", "holm_p") == [
        ("mawps", 6, 1, 50, 0.125, 0.25),
        ("cm17k", 3, 0, 60, 0.25, 0.25),
        ("pooled", 9, 1, 53.3333, *[pytest.approx(stats.binomtest(9, 10).pvalue, abs=1e-6)] * 2),
    ]
    interval = stats.binomtest(12, 15).proportion_ci(method="wilson")
    assert table(compared, "accuracy", "accuracy_low", "accuracy_high")[-1] == pytest.approx(
        (100 * interval.low, 100 * interval.high), abs=1e-4
    )
    assert not compared.notes


def test_a_run_named_twice_counts_once(two_sets):
    given = [two_sets / "a/fast", two_sets / "a", two_sets / "a/cot/results.jsonl"]
    assert table(compare(given), "accuracy", "method", "problems") == [("fast", 10), ("cot", 10)]


def test_a_method_that_missed_a_data_set_is_not_pooled(two_sets):
    save_run(two_sets / "a", "io", "1111111111")
    compared = compare([two_sets])
    assert [entry.name for entry in compared.pooled] == ["cot", "fast"]
    assert compared.notes == ["Not pooled, since they did not run on every data set: io."]


def test_only_shared_problems_are_paired(tmp_path):
    save_run(tmp_path, "cot", "1101--", problems=6, settings={"max_tokens": 100})
    save_run(tmp_path, "fast", "-01111", settings={"max_tokens": 200})
    save_run(tmp_path, "io", "----11")
    compared = compare([tmp_path])
    assert table(compared, "differences", "method", "shared", "gained", "lost") == [("fast", 3, 1, 1)]
    for words, note in zip(["4 of 6", "the 3 in common", "100", "share no problem"], compared.notes, strict=True):
        assert words in note


def test_ids_pair_by_content_and_not_by_file_name(tmp_path):
    save_run(tmp_path, "cot", "10", "a.csv", data_hash="1")
    save_run(tmp_path, "fast", "11", "copy.csv", data_hash="1")
    save_run(tmp_path, "io", "11", "a.csv", data_hash="2")
    compared = compare([tmp_path])
    assert table(compared, "accuracy", "data") == [("a.csv",), ("a.csv",), ("a.csv #2",)]
    assert table(compared, "differences", "method") == [("fast",)]
    assert "changed between runs" in compared.notes[0]


def test_runs_are_named_by_what_differs_and_meet_their_own_models_baseline(tmp_path):
    for number, (method, model, rounds) in enumerate(
        [("cot", "a", 0), ("cot", "b", 0), ("full", "b", 1), ("full", "b", 2), ("full", "b", 2)]
    ):
        save_run(tmp_path / str(number), method, "10", model=model, settings={"rounds": rounds, "temperature": 0})
    assert table(compare([tmp_path]), "differences", "method", "baseline") == [
        ("cot (b)", "cot (a)"),
        ("full (b, rounds=1)", "cot (b)"),
        ("full (b, rounds=2)", "cot (b)"),
        ("full (b, rounds=2) #2", "cot (b)"),
    ]


def test_several_baselines_pair_two_runs_once(tmp_path):
    for method in ("cot", "fast", "placebo"):
        save_run(tmp_path, method, "10")
    pairs = table(compare([tmp_path], ["cot", "placebo"]), "differences", "method", "baseline")
    assert pairs == [("fast", "cot"), ("placebo", "cot"), ("fast", "placebo")]


def test_failures_stay_in_the_denominator(tmp_path):
    failed = [{"correct": False, "failure": kind, "calls": 0} for kind in ("provider", "provider", "reply")]
    compared = compare([save_run(tmp_path, "cot", [{"correct": True, "calls": 2, "input_tokens": 100}, *failed])])
    assert table(compared, "accuracy", "accuracy", "no_reply", "unusable") == [(25, 2, 1)]
    assert table(compared, "cost", "calls", "input_tokens") == [(0.5, 25)]
    assert "no reply to 2" in compared.notes[0]


def test_what_the_check_and_repairs_bought(tmp_path):
    def first(answer, equation):
        reply = json.dumps({"analyze": "", "equations": [equation], "answer": answer})
        return {"repaired": True, "status": "checked", "replies": [reply, "the second"]}

    results = [
        {"status": "corrected", "stated_answer": "5", "correct": True, "topic": "rates"},
        {"status": "corrected", "stated_answer": "6", "correct": True, "topic": "rates"},
        {"status": "corrected", "stated_answer": "4.0", "correct": False, "topic": "rates"},
        {"status": "corrected", "stated_answer": "7", "correct": False},
        first("5", "answer = 2 + 2") | {"correct": True},  # The check alone would have mended this one.
        first("5", "answer = 2 + 2") | {"correct": False},
        first("5", "answer = 2 +") | {"correct": True},
        first("4", "answer = 2 + 2") | {"correct": True, "cut_off": [0]},
        {"repaired": True, "status": "unchecked", "replies": ["no JSON", "the second"], "correct": True},
        {"failure": "reply", "correct": False},
    ]
    compared = compare([save_run(tmp_path, "fast", results)])
    assert table(compared, "corrections", "corrected", "mended", "broken", "gain") == [(4, 2, 1, 10)]
    assert table(compared, "repairs", "repaired", "mended", "broken", "gain") == [(5, 3, 1, 20)]
    assert table(compared, "status", "status", "coverage", "accuracy") == [
        ("checked", 40, 75),
        ("corrected", 40, 50),
        ("unchecked", 10, 100),
    ]
    assert table(compared, "topics", "topic", "problems", "right") == [("(none)", 7, 4), ("rates", 3, 2)]


def test_a_local_models_first_try_is_read_as_steps(tmp_path):
    results = [
        {"repaired": True, "replies": [f"2 {sign} 2 = 5.\nThe answer is 5.", "the second"], "correct": sign == "-"}
        for sign in "+--"
    ]
    compared = compare([save_run(tmp_path, "fast", results, model="local:any")])
    assert table(compared, "repairs", "repaired", "mended", "broken") == [(3, 2, 1)]


def test_bad_folders_and_baselines_are_named(tmp_path):
    with pytest.raises(InputError, match="absent is not a folder"):
        compare([tmp_path / "absent"])
    with pytest.raises(InputError, match="holds no run"):
        compare([tmp_path])
    save_run(tmp_path, "cot", "")
    with pytest.raises(InputError, match="no results yet"):
        compare([tmp_path])
    save_run(tmp_path, "fast", "1")
    with pytest.raises(InputError, match=r"'io'. The baseline can be: fast"):
        compare([tmp_path], ["io"])


def test_the_command_prints_and_writes_the_report(two_sets, cli, tmp_path):
    done = cli("compare", two_sets / "a", two_sets / "b", "--baseline", "fast,cot", "--paper", "--out", "r")
    assert done.code == 0, done.err
    assert re.search(r"pooled +cot +fast +15 +1 +9 +-53\.3 \(-\d+\.\d to -\d+\.\d\) +0\.0215", done.out)
    assert re.search(r"The paper's figures\n.*mawps +cm17k\nDeepSeek-v3 +CoT +95\.42 +77\.00", done.out)
    written = {path.name: path.read_text("utf-8-sig") for path in (tmp_path / "r").rglob("*.*")}
    assert [name for name, text in written.items() if "Secret text" in text] == ["report.html"]
    assert "| mawps | cot | fast | 8 | 2, 3, 4, 5, 6, 7 |" in written["report.md"]
    verdicts = list(csv.DictReader(written["verdicts.csv"].splitlines()))
    assert "".join(row["correct"] for row in verdicts if row["method"] == "fast") == "1111111100" + "11110"


def report(folder, *runs):
    compared = compare(runs)
    write_report(compared, sections(compared), folder)
    return folder


def test_the_plot_puts_each_dot_at_its_accuracy(two_sets, tmp_path):
    svg = ElementTree.parse(report(tmp_path, two_sets / "a") / "accuracy.svg")
    ticks = {text.text: float(text.get("x")) for text in svg.findall("{*}text")}
    dots = [(float(dot.get("cx")) - ticks["0"]) / (ticks["100"] - ticks["0"]) for dot in svg.findall("{*}circle")]
    assert dots == pytest.approx([0.3, 0.8])


def test_a_new_report_leaves_no_part_of_the_old(two_sets, tmp_path):
    assert len(list(report(tmp_path / "r", two_sets).rglob("differences.*"))) == 2
    assert not list(report(tmp_path / "r", two_sets / "a/cot").rglob("differences.*"))


@pytest.fixture
def hostile(tmp_path):
    for method, correct in [("cot", False), ("fast", True)]:
        fields = dict.fromkeys(["id", "topic", "problem", "answer", "gold"], HOSTILE)
        save_run(tmp_path / "runs", method, [fields | {"correct": correct}], HOSTILE, model=HOSTILE)
    return tmp_path / "runs"


def test_a_users_text_stays_text(hostile, tmp_path):
    folder = report(tmp_path / "r", hostile)
    assert not ElementTree.parse(folder / "accuracy.svg").findall(".//{*}script")
    assert not re.search(r"1\||<script>|\x1b", (folder / "report.md").read_text("utf-8"))
    assert (folder / "verdicts.csv").read_text("utf-8").splitlines()[1].startswith("\"'=1+1")
    assert len(as_text(sections(compare([hostile]))).split("\n\n")) == 3


@pytest.mark.slow
def test_the_page_works_offline_on_a_phone(hostile, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    address, requests = (report(tmp_path / "r", hostile) / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.geteuid() != 0)
        page = browser.new_page(viewport={"width": 375, "height": 700})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert page.inner_text("td.problem") == HOSTILE.replace("\x1b", "")
        assert page.locator("script").count() == 0 and page.locator("svg circle").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert requests == [address]


def test_it_reads_what_kemrp_eval_writes(server, cli, tmp_path):
    (tmp_path / "own.csv").write_text("problem,answer\nWhat is 2 + 2?,4\nWhat is 2 + 3?,5\n")
    faulty = json.dumps({"analyze": "Add.", "equations": ["answer = 2 +"], "answer": "5"})
    repaired = json.dumps({"analyze": "Add.", "equations": ["answer = 2 + 2"], "answer": "4"})
    server.respond = lambda messages: repaired if any('2 +"' in each["content"] for each in messages) else faulty
    model = ["--model", "compatible:m", "--base-url", server.url]
    done = cli("eval", "own.csv", "--method", "cot,fast+no-graph", "--out", "runs", *model)
    assert done.code == 0, done.err
    compared = compare([tmp_path / "runs"])
    assert table(compared, "differences", "method", "gained", "lost") == [("fast+no-graph", 1, 1)]
    assert table(compared, "repairs", "repaired", "mended", "broken") == [(2, 1, 1)]


def test_a_providers_failures_are_no_evidence_of_a_difference(tmp_path):
    save_run(tmp_path, "cot", "1" * 30)
    save_run(tmp_path, "fast", [{"correct": True}] * 10 + [{"correct": False, "failure": "provider"}] * 20)
    compared = compare([tmp_path])
    assert table(compared, "differences", "shared", "lost", "p") == [(10, 0, 1)]
    assert headline(compared).startswith(
        "On 10 problems of mawps, leaving out 20 on which a provider failed, fast and cot are level: that is no"
    )


def test_a_run_with_no_known_price_stands_beside_one_with_a_price(tmp_path):
    save_run(tmp_path, "cot", "1", price=(1, 1))
    save_run(tmp_path, "fast", "1")
    assert table(compare([tmp_path]), "cost", "cost_of_1_000") == [(0,), (None,)]
