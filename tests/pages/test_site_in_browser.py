"""`kemrp web` in real Chromium: the main routes through Solve, Worksheets and Classes."""

import csv
import io
import re
import socket
import threading
from pathlib import Path

import pdfplumber
import pytest
import uvicorn
from langchain_core.messages import AIMessage
from openpyxl import load_workbook
from playwright.sync_api import expect

from kemrp import Solver
from kemrp.classroom.book.database import Book
from kemrp.pages.site.access import teachers_token
from kemrp.pages.site.routes import site
from tests.support import PIPES, SOLVED, HashEmbedder, Refusal, ScriptedModel, saved_table

pytestmark = pytest.mark.slow
EXAMPLE = Path(__file__).parents[2] / "examples" / "class"
CHINESE = "一项工程，甲单独做需要6天，乙单独做需要12天。两人合作需要几天？"
MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def serve(page):
    """Starts a site, opens it as the teacher, and returns its address."""
    servers = []

    def start(solver=None):
        solver = solver or Solver(ScriptedModel(), embedder=HashEmbedder())
        listener = socket.create_server(("127.0.0.1", 0))
        servers.append(uvicorn.Server(uvicorn.Config(site(solver), lifespan="off", ws="none", log_config=None)))
        threading.Thread(target=servers[-1].run, args=([listener],), daemon=True).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        page.goto(f"{address}/?token={teachers_token(Book())}")
        return address

    yield start
    for server in servers:
        server.should_exit = True


def solve_on(page, problem):
    page.fill("#problem", problem)
    page.click("#solve")
    expect(page.locator("header .problem")).to_have_text(problem)
    page.wait_for_load_state()


def downloaded(page, label):
    with page.expect_download() as saved:
        page.get_by_text(label).click()
    return saved.value.suggested_filename, saved.value.path().read_bytes()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def mark(page, address, worksheet, answers, title="Week 1"):
    page.goto(f"{address}/classes")
    page.fill("#class", "5B")
    page.fill("#title", title)
    page.set_input_files("#class-worksheet", worksheet)
    page.set_input_files("#class-answers", answers)
    page.click("#mark button")
    page.wait_for_url("**/assignments/*")
    page.click("h1")  # Chromium drops keys until the page has been painted.


def total_of(page, pupil):
    return page.locator(".grid tr", has_text=pupil).locator(".total")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def english_words(page):
    return set(re.findall("[A-Za-z]{3,}", page.locator("body").inner_text())) - {"KEMRP", "English", "env", "CSV"}


def test_a_solve_shows_progress_and_then_has_its_own_address(page, serve, solver_with, tmp_path):
    release = threading.Event()
    address = serve(solver_with(reason=lambda _: release.wait(60) and SOLVED))
    page.get_by_label("Solve a word problem").fill(CHINESE + MARKUP)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#progress li").last).to_have_text("解题")
    page.reload()
    expect(page.locator("#progress li").last).to_have_text("解题")
    release.set()
    expect(page.locator(".answer")).to_contain_text("4 已验算")
    (tmp_path / "trace.json").write_bytes(downloaded(page, "保存记录")[1])
    solve_on(page, PIPES)
    page.go_back()
    expect(page.locator("#problem")).to_have_value(CHINESE + MARKUP)
    follow(page, PIPES)
    follow(page, "中文")
    expect(page.locator(".answer")).to_contain_text("4 已验算")
    page.set_input_files("#open", tmp_path / "trace.json")
    expect(page.locator("#earlier li")).to_have_count(3)
    assert page.locator("img").count() == 0 and all(url.startswith(address) for url in page.addresses)


def test_bad_input_and_a_failed_solve_are_explained(page, serve, solver_with):
    serve(solver_with(reason="no JSON"))
    page.set_input_files("#open", __file__)
    expect(page.locator("#error")).to_contain_text("test_site_in_browser.py is not a trace")
    for problem, place, cause in [
        (" ", "#error", "The problem is empty."),
        ("x" * 40_000, "#error", "8,000 characters"),
        (PIPES, ".answer", "gave no usable answer"),
    ]:
        page.fill("#problem", problem)
        page.click("#solve")
        expect(page.locator(place)).to_contain_text(cause)


def test_a_hidden_solution_is_not_in_the_page_until_the_last_hint(page, serve, solver_with):
    serve(solver_with(reason=SOLVED | {"answer": "98765", "equations": [], "analyze": "It is 98765."}))
    solve_on(page, PIPES)
    page.get_by_label("Hide the solution").check()
    expect(page.locator(".answer")).to_have_count(0)
    assert b"98765" not in downloaded(page, "Save a copy for pupils")[1]
    for opened in range(4):
        expect(page.locator("#hints .hint")).to_have_count(opened)
        assert "98765" not in page.content() + page.request.get(page.url).text()
        page.click("#next-hint")
    expect(page.locator("#hints .value")).to_have_text("98765")


def test_retries_show_and_a_refused_key_is_explained_in_chinese(page, serve, server, small_graph):
    statuses = iter([503, 401])

    def refuse(_):
        raise Refusal(next(statuses), headers={"Retry-After": "3"})

    server.respond = refuse
    serve(Solver("compatible:test", base_url=server.url, embedder=HashEmbedder(), kg=small_graph, mode="fast"))
    page.fill("#problem", CHINESE)
    page.click("#solve")
    expect(page.locator("#progress .error")).to_contain_text("第 2 次尝试")
    expect(page.locator(".answer .error")).to_contain_text("拒绝了密钥")
    assert english_words(page) == set()


def test_stop_ends_the_solve_at_its_next_step(page, serve, solver_with):
    asked, release, solving, later_calls = threading.Event(), threading.Event(), [], []

    def extract(_):
        solving.extend(thread for thread in threading.enumerate() if thread.name == "kemrp job")
        asked.set()
        release.wait(60)
        return {"keywords": ["work rate"]}

    serve(solver_with(extract=extract, filter=later_calls.append))
    page.fill("#problem", PIPES)
    page.click("#solve")
    page.click("#progress-stop")
    expect(page.locator("#progress")).to_have_text("Stopped.")
    release.set()
    for thread in solving:
        thread.join(60)
    assert asked.is_set() and later_calls == []


def test_a_page_of_another_origin_cannot_start_a_solve(page, serve, solver_with, server):
    calls = []
    address = serve(solver_with(extract=calls.append))
    page.goto(server.url)  # An error page, but of another origin.
    send = "to => fetch(to, {method: 'POST', mode: 'no-cors', body: new URLSearchParams({problem: '1 + 1?'})})"
    with page.expect_response(f"{address}/solve") as sent:
        page.evaluate(send, f"{address}/solve")
    assert (sent.value.status, calls) == (403, [])


def test_a_pupil_has_working_checked_and_sees_a_question_at_once(page, serve, solver_with, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr("kemrp.pages.site.solving._answered", lambda *_: release.wait(60) and AIMessage("It is 1/4."))
    address = serve(solver_with({"mode": "fast"}))
    page.context.clear_cookies()
    page.goto(address)
    expect(page.locator("nav a")).to_have_text(["Solve", "中文"])
    page.fill("#problem", PIPES)
    page.click("#check summary")
    page.fill("#working", "6 + 12 = 18\nThe answer is 18")
    page.click("#diagnose")
    expect(page.locator("#result .badge")).to_have_text("wrong")
    solve_on(page, PIPES)
    page.fill("#question", f"Why? {MARKUP}")
    page.press("#question", "Enter")
    expect(page.locator("#said li")).to_have_text([f"Why? {MARKUP}"])
    expect(page.locator("#question")).to_have_value("")
    release.set()
    expect(page.locator("#said mfrac")).to_have_count(1)
    page.reload()
    expect(page.locator("#said li")).to_have_count(2)


def test_a_worksheet_is_mended_stopped_and_goes_on_after_a_restart(page, serve, solver_with, tmp_path):
    text = f"Week 3\n1. {PIPES}\n2. Misread?\n3. In the figure below, what is x?\nAnswers\n1. 4\n2. 5\n3. 4"
    (sheet := tmp_path / "week 3.txt").write_text(text)
    release = threading.Event()
    page.set_viewport_size(PHONE)
    serve(solver_with({"mode": "fast"}, reason=[SOLVED, lambda _: release.wait(60) and SOLVED]))
    follow(page, "Worksheets")
    page.set_input_files("#sheet", sheet)
    page.wait_for_url("**/review")
    expect(page.locator(".passed")).to_contain_text("Week 3")
    expect(page.locator(".flagged")).to_contain_text(["It refers to a figure"])
    page.get_by_label("Problem 2").fill("How long do they take?")
    assert fits_the_screen(page)
    page.get_by_text("Solve them all").click()
    expect(page.locator(".result")).to_have_count(1)
    page.click("#progress-stop")
    expect(page.locator("#progress")).to_have_text("Stopped.")

    solver = solver_with({"mode": "fast"}, reason=lambda messages: asked.append(str(messages)) or SOLVED)
    asked = []
    page.goto(f"{serve(solver)}/worksheets/1")
    page.get_by_text("Go on solving").click()
    expect(page.locator(".disagrees .problem")).to_have_text("How long do they take?")
    assert len(asked) == 1 and "How long do they take?" in asked[0]
    follow(page, "Check and mend")
    expect(page.locator("#row-1 figure")).to_contain_text("Misread?")
    page.get_by_text("Accept it as read").click()
    page.get_by_text("Solve them all").click()
    expect(page.locator(".result")).to_have_count(3)
    name, table = downloaded(page, "Save the answers as a table")
    assert name == "week-3.xlsx" and load_workbook(io.BytesIO(table)).active["C2"].value == "4" and len(asked) == 2
    release.set()


def test_a_teacher_marks_rules_sets_the_next_sheet_marks_that_and_exports(page, serve, tmp_path):
    address = serve()
    mark(page, address, EXAMPLE / "worksheet.csv", EXAMPLE / "answers.csv")
    expect(page.locator("#lesson .value")).to_have_text("reverse percentage")
    expect(total_of(page, "Pupil H")).to_have_text("4.5")
    page.fill("#percent", "0")
    page.keyboard.press("Enter")
    expect(total_of(page, "Pupil H")).to_have_text("4")

    follow(page, "Question 1")
    page.locator(".group", has_text="Pupil D").get_by_role("button", name="Right").first.click()
    expect(page.locator(".group > p .ruled")).to_have_count(1)
    follow(page, "Week 1")
    expect(page.locator("#lesson .value")).to_have_text("percent change")
    follow(page, "Question 2")
    group = page.locator(".group", has_text="Pupil B")
    group.get_by_role("button", name="Right").first.click()
    expect(group.locator(".member .right.badge")).to_have_count(3)
    group.get_by_text("Pupil E").click()
    group.locator(".member[open]").get_by_role("button", name="Wrong").click()
    expect(group.locator(".member .right.badge")).to_have_count(2)

    page.goto(f"{serve()}/assignments/1")
    expect(total_of(page, "Pupil B")).to_have_text("3")
    page.get_by_text("Make the next sheet").click()
    expect(page.locator("#sheets b")).to_have_text(["5B practice 1 A", "5B practice 1 B"])
    follow(page, "Print the key")
    key = page.locator("dd b").all_inner_texts()
    rows = [["Name", *range(1, len(key) + 1)], ["Pupil A", *key], ["B, Pupil", *key[:-1], ""]]
    page.go_back()
    follow(page, "Mark its answers")
    page.set_input_files("#class-answers", saved_table(tmp_path / "next.csv", rows))
    page.click("#mark button")
    page.get_by_text("Settle them").click()
    page.wait_for_load_state()
    page.get_by_text("Yes, one pupil").click()
    expect(page.locator("#doubts")).to_have_count(0)
    exported = list(csv.reader(downloaded(page, "CSV")[1].decode("utf-8-sig").splitlines()))
    assert exported[:4] == [
        ["Pupil", "Week 1", "5B practice 1 A"],
        ["Pupil A", "6", str(len(key))],
        ["Pupil B", "3", str(len(key) - 1)],
        ["Pupil C", "2", ""],
    ]
    follow(page, "The term")
    cells = page.locator("#over-time tr", has_text="percent change").locator("td")
    practised = int(cells.last.inner_text().partition("/")[2])
    expect(cells).to_have_text([f"{6 + practised}/{8 + practised}", "6/8", f"{practised}/{practised}"])
    follow(page, "Pupil H")
    page.get_by_text("Delete the pupil").click()
    expect(page.locator(".totals tbody tr")).to_have_count(7)


def figure_class(tmp_path, language="en"):
    """KEMRP cannot see the figure, so every answer is the teacher's to decide."""
    problem = "In the figure below, what is x?" if language == "en" else "如图，求角的度数。"
    names = ["Ann", "Bo", "Cy", "Di", MARKUP] if language == "en" else ["张伟", "王芳", "李娜", "刘洋", "陈静"]
    worksheet = saved_table(tmp_path / "sheet.csv", [["problem", "answer", "points"], [problem, "40", "3"]])
    answers = [["Name", "1"], *zip(names, ["40", "40", "50", "140", "4"], strict=True)]
    return worksheet, saved_table(tmp_path / "class.csv", answers)


def test_unsure_groups_are_cleared_from_the_keyboard_faster_than_the_server_replies(page, serve, tmp_path):
    mark(page, serve(), *figure_class(tmp_path))
    with Book().writing():  # No ruling can be answered until all have been typed.
        page.keyboard.type("jrw2\n1.5")
        page.keyboard.press("Tab")
        page.keyboard.type("Nearly\n")
    expect(page.locator(".grid tbody .total")).to_have_text(["3", "3", "0", "2", "1.5"])
    expect(page.locator("#decide h2")).to_have_text("Yours to decide: 0")
    page.keyboard.type("kkku")
    expect(page.locator("#decide h2")).to_have_text("Yours to decide: 1")
    page.reload()
    expect(page.locator(".grid tbody .total")).to_have_text(["0", "0", "0", "2", "1.5"])
    expect(page.locator("[name=comment]").last).to_have_value("Nearly")


def test_a_ruling_that_was_not_kept_says_so(page, serve, tmp_path):
    mark(page, serve(), *figure_class(tmp_path))
    page.context.set_offline(True)
    page.keyboard.type("jr")
    expect(page.locator("#error")).to_contain_text("that was not kept")
    expect(page.locator("#decide h2")).to_have_text("Yours to decide: 4")


def test_every_page_is_in_chinese_and_fits_a_phone(page, serve, tmp_path):
    page.set_viewport_size(PHONE)
    address = serve()
    follow(page, "中文")
    mark(page, address, *figure_class(tmp_path, "zh"), title="第一周")
    places = ["assignments/1", "assignments/1/questions/1", "classes", "classes/1", "classes/1/term"]
    for place in [*places, "classes/1/pupils/1", "worksheets/1", "worksheets/1/review", ""]:
        page.goto(f"{address}/{place}")
        page.locator("details:not(.error + *)").evaluate_all("all => all.forEach(one => one.open = true)")
        assert (place, english_words(page) - {"Enter"}, fits_the_screen(page)) == (place, set(), True)


def test_a_large_grid_keeps_its_headings_in_view_and_it_and_the_sheets_print(page, serve, tmp_path):
    story = "A coat in the winter sale at the shop on the corner costs ${} after a 15% discount. What was its price?"
    questions = [[story.format(17 * n), f"${20 * n}", f"{17 * n} / 0.85 = {20 * n}"] for n in range(1, 31)]
    wrong = [f"{17 * n} x 0.15 = {2.55 * n:.2f}\n{17 * n} + {2.55 * n:.2f} = {19.55 * n:.2f}" for n in range(1, 31)]
    answers = [["Name", *range(1, 31)], *([f"Alexandra Pupil{number:02}", *wrong] for number in range(40))]
    worksheet = saved_table(tmp_path / "sheet.csv", [["problem", "answer", "solution"], *questions])
    page.set_viewport_size({"width": 700, "height": 600})
    mark(page, serve(), worksheet, saved_table(tmp_path / "class.csv", answers))
    page.locator(".grid .scroll").evaluate("box => { box.scrollIntoView(); box.scrollTo(9999, 9999); }")
    for part in ("thead th", "tbody th", "tbody td"):
        expect(page.locator(f".grid {part}").last).to_be_in_viewport(ratio=0.9)

    with pdfplumber.open(io.BytesIO(page.pdf(format="A4"))) as printed:
        first = printed.pages[0].extract_text()
    assert "Pupil39" in first and "28 29 30" in first
    follow(page, "Print the pupils' sheets")
    for paper in ("A4", "Letter"):
        with pdfplumber.open(io.BytesIO(page.pdf(format=paper))) as printed:
            assert len(printed.pages) == 80 and "Pupil01" in printed.pages[2].extract_text()
