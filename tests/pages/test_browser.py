"""The pages in real Chromium."""

import io
import os
import re
import shutil
import signal
import socket
import sys
import threading
from pathlib import Path

import httpx
import pytest
import uvicorn
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright

from kemrp import Solver
from kemrp.pages.rendering import trace_page, worksheet_page
from kemrp.pages.site.routes import site
from kemrp.problems.reader import read_file
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Trace, read_traces
from tests.support import PIPES, SOLVED, HashEmbedder, Refusal, ScriptedModel, script

pytestmark = pytest.mark.slow
STORED = Path(__file__).parents[1] / "cases" / "trace_v1.json"
CHINESE = "一项工程，甲单独做需要6天，乙单独做需要12天。两人合作需要几天？"
MARKUP = "</title></pre></svg><img src=x onerror=alert(1)><script>alert(1)</script>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """For this module only: while Playwright runs, no other test could start an event loop."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH as `chromium`")
    with sync_playwright() as playwright:
        as_root = os.name == "posix" and os.geteuid() == 0
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=not as_root)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.set_default_timeout(60_000)
    page.addresses, page.faults = [], []
    page.on("request", lambda request: page.addresses.append(request.url))
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("dialog", lambda dialog: page.faults.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda line: "Security Policy" in line.text and page.faults.append(line.text))
    yield page
    page.close()
    assert page.faults == []


@pytest.fixture
def visit(page, tmp_path):
    def open_file(html):
        (file := tmp_path / "page.html").write_text(html, "utf-8")
        page.addresses.clear()
        page.goto(file.as_uri())
        assert page.addresses == [file.as_uri()]

    return open_file


@pytest.fixture
def serve():
    stops = []

    def start(solver):
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(site(solver), lifespan="off", ws="none", log_config=None))
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        stops.append(server)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for server in stops:
        server.should_exit = True


def traced(solver, problem=PIPES):
    recorder = Recorder(problem)
    recorder.solve(solver)
    return recorder.trace()


def test_the_page_shows_answer_steps_and_each_call(page, visit):
    visit(trace_page(read_traces(STORED)[0]))
    expect(page.locator(".answer")).to_contain_text("4 checked The equations give this answer.")
    top, bottom = (part.bounding_box() for part in page.locator(".steps mfrac").first.locator("mn").all())
    assert top["y"] + top["height"] <= bottom["y"]
    call = page.locator(".span.model").last
    expect(call.locator(".reply")).to_be_hidden()
    call.locator("summary").click()
    assert PIPES in call.inner_text() and SOLVED["interpret"] in call.locator(".reply").inner_text()


def test_the_picture_tells_its_parts_apart(page, visit):
    [trace] = read_traces(STORED)
    visit(trace_page(trace))

    def look(selector, style):
        return page.locator(selector).first.evaluate(f"shape => getComputedStyle(shape).{style}")

    kinds = [f".edge.{kind}:not(.key) path" for kind in ("first-path", "second-path", "own-link")]
    assert len({look(kind, "stroke") for kind in kinds}) == len({look(kind, "strokeDasharray") for kind in kinds}) == 3
    assert len({look(f"{node} rect", "fill") for node in (".head", ".tail", ".own", "[class=node]")}) == 4
    named = [page.locator(f".node.{role} title").text_content() for role in ("head", "tail", "own")]
    assert named == [f"{trace.solution.head} (head)", f"{trace.solution.tail} (tail)", "guessing"]
    arrows = [page.locator(f".edge.{kind}:not(.key) path").count() for kind in ("first-path", "second-path")]
    assert arrows == [len(path) - 1 for path in trace.solution.paths]


def test_hints_open_one_at_a_time_with_the_solution_hidden(page, visit):
    visit(trace_page(read_traces(STORED)[0]))
    page.get_by_label("Hide the solution").check()
    for number, revealed in enumerate(["work rate", "Rates of work add up", "= ?", "4 checked"]):
        assert revealed not in page.locator("main").inner_text()
        assert page.locator(".hint > summary:visible").count() == number + 1
        page.locator(".hint > summary").nth(number).click()
        assert revealed in page.locator("main").inner_text()


@pytest.mark.parametrize(("problem", "heading"), [(PIPES, "Answer"), (CHINESE, "答案")], ids=["en", "zh"])
def test_both_languages_fit_a_phone(page, visit, solver_with, problem, heading):
    wide = {"analyze": f"{'9' * 200}\n$${'1+' * 150}1$$\n({'1 + ' * 80}1)/2", "answer": "7" * 60}
    trace = traced(solver_with(reason=SOLVED | wide), problem)
    page.set_viewport_size({"width": 360, "height": 740})
    visit(trace_page(trace))
    expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    for html in (trace_page(trace), worksheet_page([trace, trace], "week 3")):
        visit(html)
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_in_a_problem_a_graph_or_a_reply_stays_text(page, visit, tmp_path):
    (graph := tmp_path / "graph").mkdir()
    (graph / "concepts.csv").write_text(f"name,rule,cues\nfraction\nrate {MARKUP},{MARKUP},working together\n")
    (graph / "relations.csv").write_text(f"head,relation,tail\nfraction,prerequisite,rate {MARKUP}\n")
    reply = dict.fromkeys(SOLVED, MARKUP) | {"analyze": f"{MARKUP}\n$\\text{{{MARKUP}}}$"}
    solver = Solver(ScriptedModel(respond=script(reason=reply)), embedder=HashEmbedder(), kg=graph)
    trace = traced(solver, f"{MARKUP} {PIPES}")
    failed = Trace(id=MARKUP, problem=MARKUP, error=MARKUP)
    for html in (worksheet_page([trace, failed], MARKUP), trace_page(failed), trace_page(trace)):
        visit(html)
        assert page.locator("img, script").count() == 0
    for part in (".problem", ".answer", ".steps", ".kg", ".found", ".hints", ".timeline"):
        assert MARKUP in page.locator(part).first.text_content()


def test_a_worksheet_prints_with_or_without_its_solutions(page, visit, solver_with):
    visit(worksheet_page([traced(solver_with(), problem) for problem in (PIPES, CHINESE)], "week 3"))
    page.emulate_media(media="print")
    printed = page.locator("main").inner_text()
    assert "Answer 4 checked" in printed and "答案 4 已验算" in printed and "Hide" not in printed
    page.locator(".hide").evaluate("box => box.checked = true")
    assert page.locator("main").inner_text().split()[3:] == f"1 {PIPES} 2 {CHINESE}".split()


def test_the_site_shows_progress_then_the_page_and_opens_what_it_saved(page, serve, solver_with, tmp_path):
    release = threading.Event()
    page.goto(address := serve(solver_with(reason=lambda _: release.wait(60) and SOLVED)))
    page.get_by_label("Solve a word problem").fill(f"{CHINESE}<img src=x>")
    page.get_by_label("Hide the solution").check()
    page.get_by_role("button", name="Solve", exact=True).click()
    expect(page.locator("#progress li").last).to_have_text("解题")
    release.set()
    expect(page.locator(".hints")).to_be_visible()
    expect(page.locator(".answer")).to_be_hidden()
    with page.expect_download() as saved:
        page.get_by_text("Save the trace").click()
    saved.value.save_as(tmp_path / "trace.json")
    page.get_by_label("Hide the solution").uncheck()
    page.goto(address)
    page.locator("#open").set_input_files(tmp_path / "trace.json")
    expect(page.locator(".answer")).to_contain_text("4 已验算")
    assert page.locator("img").count() == 0 and all(url.startswith(address) for url in page.addresses)


def test_the_site_tells_of_bad_input_and_of_a_failed_solve(page, serve, solver_with):
    page.goto(serve(solver_with(reason="no JSON")))
    for problem, place, cause in [
        (" ", "#error", "The problem is empty."),
        ("x" * 40_000, "#error", "8,000 characters"),
        (PIPES, ".answer", "gave no usable answer"),
    ]:
        page.locator("#problem").fill(problem)
        page.locator("#solve").click()
        expect(page.locator(place)).to_contain_text(cause)
    page.locator("#open").set_input_files(__file__)
    expect(page.locator("#error")).to_contain_text("test_browser.py is not a trace")


def solve_on(page, problem):
    page.locator("#problem").fill(problem)
    page.locator("#solve").click()
    expect(page.locator("header .problem")).to_have_text(problem)
    expect(page.locator("#stop")).to_be_disabled()


def downloaded(page, label):
    with page.expect_download() as saved:
        page.get_by_text(label).click()
    return saved.value.suggested_filename, saved.value.path().read_bytes()


def test_reload_back_and_the_list_of_earlier_solves_keep_the_problem(page, serve, solver_with):
    page.goto(serve(solver_with()))
    solve_on(page, PIPES)
    expect(page.locator("#announcement")).to_contain_text("4 checked")
    expect(page.locator("#solve")).to_be_focused()
    solve_on(page, CHINESE)

    def open_first():
        page.get_by_text("Earlier solves").click()
        page.locator("#earlier a").last.click()

    for move, problem in [
        (page.reload, CHINESE),
        (page.go_back, PIPES),
        (page.go_forward, CHINESE),
        (open_first, PIPES),
    ]:
        move()
        expect(page.locator("header .problem")).to_have_text(problem)
        expect(page.locator("#problem")).to_have_value(problem)
        expect(page.locator("#stop")).to_be_disabled()
    page.get_by_role("link", name="中文").click()
    expect(page.locator(".answer")).to_contain_text("4 已验算")


def test_one_switch_hides_the_solution_everywhere(page, serve, solver_with):
    page.goto(serve(solver_with(reason=SOLVED | {"answer": "4321", "equations": []})))
    solve_on(page, PIPES)
    page.get_by_label("Hide the solution").check()
    expect(page.locator(".answer")).to_be_hidden()
    name, saved = downloaded(page, "Save the page")
    assert name.startswith("Two-pipes-working") and b'class="hide" checked' in saved
    _, copy = downloaded(page, "Save a copy for pupils")
    assert PIPES.encode() in copy and b"4321" in saved and b"4321" not in copy
    solve_on(page, CHINESE)
    expect(page.locator(".answer")).to_be_hidden()


def test_retries_show_and_a_refused_key_is_explained_in_chinese(page, serve, server, small_graph):
    statuses = iter([503, 401])

    def refuse(_):
        raise Refusal(next(statuses), headers={"Retry-After": "2"})

    server.respond = refuse
    solver = Solver("compatible:test", base_url=server.url, embedder=HashEmbedder(), kg=small_graph, mode="fast")
    page.goto(f"{serve(solver)}?lang=zh")
    page.locator("#solve").click()
    expect(page.locator("#error")).to_have_text("题目是空的。")
    page.locator("#problem").fill(CHINESE)
    page.locator("#solve").click()
    expect(page.locator("#retry")).to_contain_text("第 2 次尝试")
    expect(page.locator(".answer .error")).to_contain_text("拒绝了密钥")
    assert set(re.findall("[A-Za-z]{3,}", page.locator("body").inner_text())) <= {"KEMRP", "English", "env"}


def test_a_worksheet_is_mended_solved_and_downloaded_on_a_phone(page, serve, solver_with, tmp_path):
    (sheet := tmp_path / "week 3.txt").write_text(f"Week 3\n1. {PIPES}\n2. Misread?\nAnswers\n1. 4\n2. 5")
    release = threading.Event()
    replies = [SOLVED, lambda _: release.wait(60) and SOLVED]
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(serve(solver_with({"mode": "fast"}, reason=replies)))
    page.locator("#sheet").set_input_files(sheet)
    expect(page.locator(".passed")).to_contain_text("Week 3")
    page.get_by_label("Problem 2").fill("How long do they take?")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_text("Solve them all").click()
    expect(page.locator(".result")).to_have_count(1)
    release.set()
    expect(page.locator(".warning")).to_have_text(re.compile(r"disagrees 1\s+2"))
    expect(page.locator(".disagrees .problem")).to_have_text("How long do they take?")
    assert page.locator(".disagrees .checked").count() == 0
    name, table = downloaded(page, "Save the answers as a table")
    assert name == "week-3.xlsx" and load_workbook(io.BytesIO(table)).active["C2"].value == "4"


def test_a_long_formula_wraps_and_a_click_on_a_step_shows_its_rule(page, visit, solver_with):
    long = f"${' + '.join(['123'] * 40)} = 4920$"
    page.set_viewport_size({"width": 360, "height": 740})
    visit(trace_page(traced(solver_with(reason=SOLVED | {"analyze": f"{SOLVED['analyze']}\n{long}"}))))
    assert page.locator(".steps .formula").last.evaluate("each => each.scrollWidth <= each.clientWidth")
    page.locator(".steps summary").first.click()
    expect(page.locator(".steps details p").first).to_contain_text("Rates of work add up")


def test_stop_ends_the_solve_at_its_next_step(page, serve, solver_with):
    asked, release, solving, later_calls = threading.Event(), threading.Event(), [], []

    def extract(_):
        solving.extend(thread for thread in threading.enumerate() if thread.name == "kemrp solve")
        asked.set()
        release.wait(60)
        return {"keywords": ["work rate"]}

    page.goto(address := serve(solver_with(extract=extract, filter=later_calls.append)))
    page.locator("#problem").fill(PIPES)
    page.locator("#solve").click()
    assert asked.wait(60)
    page.locator("#stop").click()
    expect(page.locator("#error")).to_have_text("Stopped.")
    page.goto(address)  # By the time it answers this, the server has seen the earlier connection close.
    release.set()
    solving[-1].join(60)
    assert later_calls == []


def test_a_page_of_another_origin_cannot_start_a_solve(page, serve, solver_with, server):
    calls = []
    address = serve(solver_with(extract=calls.append))
    page.goto(server.url)  # An error page, but of another origin.
    with page.expect_response(f"{address}/solve") as sent:
        page.evaluate("to => fetch(to, {method: 'POST', mode: 'no-cors', body: '1 + 1?'})", f"{address}/solve")
    assert (sent.value.status, calls) == (403, [])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_serves_only_its_own_origin_and_stops_on_ctrl_c(start, served, server, cli):
    process = start("web", "--port", 0, *served)
    address = process.stdout.readline().strip()
    with httpx.Client(base_url=address, trust_env=False, timeout=200) as client:
        assert "解一道应用题" in client.get("/", headers={"Accept-Language": "zh-CN"}).text
        for header in ({"Origin": "null"}, {"Host": "elsewhere.test"}, {"Sec-Fetch-Site": "cross-site"}):
            assert client.post("/solve", content=PIPES, headers=header).status_code == 403
        assert server.requests == [] and "checked" in client.post("/solve", content=PIPES).text
        code, _, err = cli("web", "--port", client.base_url.port, *served)
        assert code == 2 and "is in use" in err
        server.respond = lambda _: threading.Event().wait(200)
        with client.stream("POST", "/solve", content=PIPES) as unfinished:
            lines = unfinished.iter_lines()
            assert "Read the problem" in next(lines)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130 and "Traceback" not in process.stderr.read()


def test_the_command_tells_of_a_missing_key_at_once(cli):
    code, out, err = cli("web", "--model", "deepseek")
    assert (code, out) == (2, "") and "DEEPSEEK_API_KEY is not set" in err


def test_a_printed_pdf_is_read_with_its_columns_powers_and_fractions(page, tmp_path):
    fraction = "<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>"
    problems = [
        "What is 5<sup>2</sup> + 1?",
        f"What is {fraction} of 20?",
        "小明有3米长的绳子，用去1米，还剩多少米？",
        "What is 7 + 8?",
    ]
    page.set_content(f"<h1>Week 3</h1><ol style='columns: 2'><li>{'<li>'.join(problems)}</ol>")
    page.pdf(path=tmp_path / "sheet.pdf")
    read = [(row.id, row.text) for row in read_file(tmp_path / "sheet.pdf").rows]
    assert read == list(zip("1234", ["What is 5^2 + 1?", "What is 3/4 of 20?", *problems[2:]], strict=True))


def test_a_teacher_marks_a_class_and_overrules_a_mark(page, serve):
    example = Path(__file__).parents[2] / "examples" / "class"
    page.goto(serve(Solver(ScriptedModel(), embedder=HashEmbedder())))
    page.get_by_text("Mark a class").click()
    page.set_input_files("#class-worksheet", example / "worksheet.csv")
    page.set_input_files("#class-answers", example / "answers.csv")
    page.click("#mark")
    expect(page.locator("#result table, #error:not(:empty)")).to_contain_text("Pupil G", timeout=60_000)
    page.get_by_label("Pupil G, 4").select_option("right")
    expect(page.locator(".overruled.right")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_text("Save the answers as a table").click()
    marks = list(load_workbook(io.BytesIO(download.value.path().read_bytes()))["Marks"].values)
    assert marks[7][:5] == ("Pupil G", "right", "wrong", "right", "right")
    expect(page.get_by_text("Save the trace")).to_be_hidden()


def test_a_pupil_has_working_checked_and_asks_about_a_solution(page, serve, solver_with):
    page.goto(serve(solver_with({"mode": "fast"})))
    page.fill("#problem", PIPES)
    page.locator("summary", has_text="Check my working").click()
    page.fill("#working", f"1/6 + 1/12 = 1/4 {MARKUP}\nThe answer is 1/4")
    page.click("#diagnose")
    expect(page.locator("#result .badge")).to_have_text("wrong")
    expect(page.locator("#result")).to_contain_text("stopping at")
    page.click("#solve")
    page.fill("#question", "What if it were 24 instead of 12?")
    page.press("#question", "Enter")
    expect(page.locator("#said li").last).to_contain_text("Answer: 4.8 (checked)")
    page.reload()
    expect(page.locator("#said li")).to_have_count(2)
