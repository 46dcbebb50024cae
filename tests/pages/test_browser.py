"""The saved pages in real Chromium."""

import pytest
from playwright.sync_api import expect

from kemrp import Solver
from kemrp.pages.rendering import trace_page, worksheet_page
from kemrp.problems.reader import read_file
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Trace, read_traces
from tests.support import PIPES, SOLVED, STORED, HashEmbedder, ScriptedModel, script

pytestmark = pytest.mark.slow
TRACE = STORED / "39a28e3" / "trace.json"
CHINESE = "一项工程，甲单独做需要6天，乙单独做需要12天。两人合作需要几天？"
MARKUP = "</title></pre></svg><img src=x onerror=alert(1)><script>alert(1)</script>"


@pytest.fixture
def visit(page, tmp_path):
    def open_file(html):
        (file := tmp_path / "page.html").write_text(html, "utf-8")
        page.addresses.clear()
        page.goto(file.as_uri())
        assert page.addresses == [file.as_uri()]

    return open_file


def traced(solver, problem=PIPES):
    recorder = Recorder(problem)
    recorder.solve(solver)
    return recorder.trace()


def test_the_page_shows_answer_steps_and_each_call(page, visit):
    visit(trace_page(read_traces(TRACE)[0]))
    expect(page.locator(".answer")).to_contain_text("4 checked The equations give this answer.")
    top, bottom = (part.bounding_box() for part in page.locator(".steps mfrac").first.locator("mn").all())
    assert top["y"] + top["height"] <= bottom["y"]
    call = page.locator(".span.model").filter(has_text="reason call")
    expect(call.locator(".reply")).to_be_hidden()
    call.locator("summary").click()
    assert PIPES in call.inner_text() and SOLVED["interpret"] in call.locator(".reply").inner_text()


def test_the_picture_tells_its_parts_apart(page, visit):
    [trace] = read_traces(TRACE)
    visit(trace_page(trace))

    def look(selector, style):
        return page.locator(selector).first.evaluate(f"shape => getComputedStyle(shape).{style}")

    kinds = [f".edge.{kind}:not(.key) path" for kind in ("first-path", "second-path", "own-link")]
    assert len({look(kind, "stroke") for kind in kinds}) == len({look(kind, "strokeDasharray") for kind in kinds}) == 3
    assert len({look(f"{node} rect", "fill") for node in (".head", ".tail", ".own", "[class=node]")}) == 4
    named = [page.locator(f".node.{role} title").text_content() for role in ("head", "tail", "own")]
    assert named == [f"{trace.solution.head} (head)", f"{trace.solution.tail} (tail)", "reciprocal"]
    arrows = [page.locator(f".edge.{kind}:not(.key) path").count() for kind in ("first-path", "second-path")]
    assert arrows == [len(path) - 1 for path in trace.solution.paths]


def test_hints_open_one_at_a_time_with_the_solution_hidden(page, visit):
    visit(trace_page(read_traces(TRACE)[0]))
    page.get_by_label("Hide the solution").check()
    for number, revealed in enumerate(["You must find", "Apply that to", "= ?", "4 checked"]):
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


def test_a_long_formula_wraps_and_a_click_on_a_step_shows_its_rule(page, visit, solver_with):
    long = f"${' + '.join(['123'] * 40)} = 4920$"
    page.set_viewport_size({"width": 360, "height": 740})
    visit(trace_page(traced(solver_with(reason=SOLVED | {"analyze": f"{SOLVED['analyze']}\n{long}"}))))
    assert page.locator(".steps .formula").last.evaluate("each => each.scrollWidth <= each.clientWidth")
    page.locator(".steps summary").first.click()
    expect(page.locator(".steps details p").first).to_contain_text("Rates of work add up")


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
