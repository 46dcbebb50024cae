"""`kemrp web` without a browser: who may reach what, and what is kept."""

import csv
import re
import signal
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest
from babel.messages.extract import extract_from_file
from langchain_core.messages import AIMessage
from starlette.testclient import TestClient

from kemrp.classroom.book.database import Book
from kemrp.core.messages import translate
from kemrp.pages.rendering import trace_page, worksheet_page
from kemrp.pages.site.access import teachers_token
from kemrp.pages.site.routes import FOR_THE_TEACHER, site
from kemrp.traces.recorder import Recorder
from tests.support import PIPES, SOLVED, saved_table

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "class"


def visitor(pages, teacher=False):
    client = TestClient(pages, "http://127.0.0.1", headers={"HX-Request": "true"})
    client.get(f"/?token={teachers_token(Book())}" if teacher else "/")
    return client


def finished(client, place, action, **form):
    """Sends a form, and asks for its page until the work is over. Returns the page of the result."""
    reply = client.post(action, headers={"Referer": place}, **form)
    while 'hx-trigger="every' in reply.text:
        time.sleep(0.02)
        reply = client.get(place)
    return client.get(reply.headers["HX-Redirect"]) if "HX-Redirect" in reply.headers else reply


def test_without_the_token_only_solve_answers_and_pupils_do_not_see_each_other(solver_with):
    pages = site(solver_with(), classroom=True)
    teacher, pupil, other = visitor(pages, teacher=True), visitor(pages), visitor(pages)
    other.get("/?token=wrong")
    for method, path in map(str.split, FOR_THE_TEACHER):
        assert other.request(method, re.sub("{.*?}", "1", path)).status_code == 403
    assert teacher.get("/classes").status_code == 200 and "/classes" not in pupil.get("/").text
    solved = finished(pupil, "/", "/solve", data={"problem": PIPES})
    assert "checked" in solved.text and PIPES not in other.get("/").text
    assert other.get(solved.url).status_code == other.get(f"{solved.url}/files/trace").status_code == 400
    assert pupil.post("/solve", data={"problem": "x" * 600_000}).status_code == 413


@pytest.mark.parametrize(("classroom", "status"), [(False, 403), (True, 200)])
def test_it_answers_to_an_address_on_the_network_only_for_a_classroom(solver_with, classroom, status):
    client = visitor(site(solver_with(), classroom))
    assert client.get("/", headers={"Host": "192.0.2.7:8765"}).status_code == status
    for header in ({"Origin": "null"}, {"Host": "elsewhere.test"}, {"Sec-Fetch-Site": "cross-site"}):
        assert client.post("/solve", data={"problem": PIPES}, headers=header).status_code == 403


def test_a_hidden_solution_is_in_neither_the_progress_nor_an_earlier_reply(solver_with, monkeypatch):
    def answered(visit, solution, earlier, question, job):
        job.hear_token("So it is 98765.\nYes.\n")
        return release.wait(60) and AIMessage("It is 98765.")

    (release := threading.Event()).set()
    monkeypatch.setattr("kemrp.pages.site.solving._answered", answered)
    client = visitor(site(solver_with()))
    place = finished(client, "/", "/solve", data={"problem": PIPES}).url.path
    assert "98765" in finished(client, place, f"{place}/ask", data={"question": "Why?"}).text
    release.clear()
    client.post(f"{place}/ask", data={"question": "How?"})
    while client.get(place).text.count("98765") < 2:
        time.sleep(0.02)
    client.post("/hide", data={"hidden": "on"})
    assert "98765" not in client.get(place).text
    release.set()


def test_a_question_about_a_hidden_solution_does_not_put_it_on_the_page(solver_with):
    solved = {"analyze": "The tank holds 12345 * 8 = 98760.", "equations": ["answer = 12345 * 8"], "answer": "98760"}
    replies = [solved, *["Think of equal jugs.\nSo 12345 * 8 = 98760."] * 2]
    client = visitor(site(solver_with(reason=replies, read_message=["explain", "reveal", "explain"])))
    client.post("/hide", data={"hidden": "on"})
    place = finished(client, "/", "/solve", data={"problem": "A tank holds 8 jugs of 12345 ml. How much?"}).url.path
    for question in ("Why?", "Tell me"):
        page = finished(client, place, f"{place}/ask", data={"question": question}).text
    assert "Think of equal jugs." in page and "The solution is hidden." in page and "98760" not in page
    client.post("/hide")
    assert "98760" in finished(client, place, f"{place}/ask", data={"question": "Why?"}).text.partition('id="said"')[2]


def test_two_tabs_mend_one_problem_without_undoing_each_other(solver_with):
    client = visitor(site(solver_with()), teacher=True)
    finished(client, "/worksheets", "/worksheets", files={"worksheet": ("a.csv", f"problem,answer\n{PIPES},5")})
    for field in ({"gold": "4"}, {"points": "7"}):
        client.post("/worksheets/1/rows/0", data=field)
    page = visitor(site(solver_with()), teacher=True).get("/worksheets/1/review").text
    assert 'name="gold" value="4"' in page and 'name="points" value="7"' in page


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "没有找到题目"),
        ("a.docx", b"PK\x03\x04 cut short", "读不了这个文件"),
        ("a.csv", b"problem,problem\n1 + 1?,2", "第 1 行"),
    ],
)
def test_a_worksheet_that_cannot_be_read_is_explained_in_chinese(solver_with, name, content, cause):
    client = visitor(site(solver_with()), teacher=True)
    client.get("/?lang=zh")
    assert cause in finished(client, "/worksheets", "/worksheets", files={"worksheet": (name, content)}).text


def test_marking_uses_the_solutions_that_the_worksheet_has_and_a_mended_key(solver_with):
    calls = []
    client = visitor(site(solver_with(reason=lambda messages: calls.append(messages) or SOLVED)), teacher=True)
    finished(client, "/worksheets", "/worksheets", files={"worksheet": ("a.csv", f"problem,answer\n{PIPES},5")})
    finished(client, "/worksheets/1", "/worksheets/1/solve")
    answers = {"answers": ("b.csv", "Name,1\nAnn,4")}
    marked = finished(client, "/classes", "/mark", data={"class": "5B", "kept": "1"}, files=answers)
    assert "Yours to decide: 1" in marked.text
    client.post("/worksheets/1/rows/0", data={"gold": "4"})
    assert "has been mended since" in client.get(client.post("/worksheets/1/done").headers["HX-Redirect"]).text
    again = finished(client, "/assignments/1", "/assignments/1/again")
    assert "has been mended since" not in again.text
    assert '<td class="total">1</td>' in again.text and len(calls) == 1


def test_a_false_step_and_a_suspected_one_are_worded_differently_and_unsure_working_is_shown(solver_with, cli):
    sheet = [["problem", "solution"], ["A $80 coat is 20% off. What does it cost?", "80 * 20% = 16\n80 - 16 = 64"]]
    working = ["80 x 0.2 = 16\n80 - 16 = 74", "80 x 0.2 = 16\n80 + 16 = 96", "80 x 0.2 = 61\n80 - 16 = 64"]
    answers = [["Name", "1"], *zip("ABC", working, strict=True)]
    files = saved_table(Path("a.csv"), sheet), saved_table(Path("b.csv"), answers)
    cli("mark", *files, "--class", "5B", "--out", "marks.csv")
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["First wrong step"], row["Suspected step, not proved"]) for row in rows[:2]] == [("2", ""), ("", "2")]
    client = visitor(site(solver_with()), teacher=True)
    _, *members = client.get("/assignments/1/questions/1").text.split('class="member"')
    shown = {each.split("<summary>")[1][0]: ("false step" in each, "not proved" in each) for each in members}
    assert shown == {"A": (True, False), "B": (False, True), "C": (True, False)}
    assert "61" in client.get("/assignments/1").text.split('class="written"')[1].split("</p>")[0]


@pytest.mark.parametrize("working", ["6 + 12 = 19\nSo it takes 4 hours.", "6 + 12 = 19\n$$4$$"])
def test_a_false_step_is_shown_as_false(solver_with, working):
    recorder = Recorder(PIPES)
    recorder.solve(solver_with(reason=SOLVED | {"analyze": working}))
    for page in (trace_page(recorder.trace()), worksheet_page([recorder.trace()], "")):
        assert "false step" in page and "It should give 18." in page


def test_every_sentence_for_users_has_its_chinese():
    missing, names = [], dict.fromkeys(("_", "translate", "translatable"))
    folders = ("app", "classroom", "core", "graph", "kg", "maths", "nodes", "problems")
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.*")):
        method = {".py": "python", ".html": "jinja2.ext:babel_extract"}.get(path.suffix, "ignore")
        missing += [each for _, each, *_ in extract_from_file(method, path, names) if translate(each, "zh") == each]
    assert missing == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_the_command_prints_the_token_and_a_ruling_outlasts_a_kill(start, served, cli):
    cli("mark", EXAMPLE / "worksheet.csv", EXAMPLE / "answers.csv", "--class", "5B")
    process = start("web", "--port", 0, *served)
    address = httpx.URL(process.stdout.readline().strip())
    with httpx.Client(base_url=address.copy_with(query=None), trust_env=False, timeout=200) as client:
        assert "解一道应用题" in client.get("/", headers={"Accept-Language": "zh-CN"}).text
        assert "token" not in client.get(address).headers["Location"]
        code, _, err = cli("web", "--port", address.port, *served)
        assert code == 2 and "is in use" in err
        ruling = {"question": "1", "pupil": "Pupil A", "points": "0.25"}
        assert client.post("/assignments/1/rule", data=ruling).status_code == 303
        process.kill()
        process = start("web", "--port", 0, *served)
        assert "5.25" in client.get(httpx.URL(process.stdout.readline().strip()).join("/classes/1")).text
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130 and "Traceback" not in process.stderr.read()


def test_the_command_tells_of_a_missing_key_at_once(cli):
    code, out, err = cli("web", "--model", "deepseek")
    assert (code, out) == (2, "") and "DEEPSEEK_API_KEY is not set" in err
