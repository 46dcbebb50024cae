import json
import subprocess
import sys
import threading

import pytest

from tests.support import PIPES, SOLVED, Refusal, script


def assert_one_line(result, code, cause):
    status, out, err = result
    errors = [line for line in err.splitlines() if line.startswith("error: ")]
    assert (status, out, len(errors)) == (code, "", 1), err
    assert cause in errors[0] and "Traceback" not in err


def test_solve_prints_for_a_person_and_keeps_escape_codes_out(cli, served, server):
    server.respond = script(reason=SOLVED | {"interpret": "Rates \x1b[2J add up."})
    result = cli("solve", PIPES, *served, "--verbose")
    assert result.out.startswith("Answer: 4 (checked)"), result.err
    for part in ("1/6 + 1/12 = 1/4", "Rates of work add up", "prerequisite"):
        assert part in result.out
    assert "\x1b" not in result.out and "Model: compatible:test" in result.err


def test_solve_reads_standard_input_and_dot_env_and_prints_json(cli, served, tmp_path):
    (tmp_path / ".env").write_text("KEMRP_MODE=fast\n", encoding="utf-8-sig")
    solution = json.loads(cli("solve", "-", "--json", *served, stdin=PIPES).out)
    assert {"status", "analyze", "interpret", "path", "equations", "concepts", "paths", "model"} < solution.keys()
    assert (solution["answer"], solution["usage"]) == ("4", {"calls": 1, "input_tokens": 10, "output_tokens": 5})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "The problem is empty"),
        (["x" * 8001], "8,000 characters"),
        ([PIPES, "--model", "nonesuch"], "Unknown model 'nonesuch'"),
        ([PIPES, "--model", "deepseek"], "DEEPSEEK_API_KEY is not set"),
        ([PIPES, "--kg", "no-such-graph"], "no-such-graph"),
        ([PIPES, "--mode", "quick"], "Bad value 'quick' for mode"),
        ([PIPES, "--style", "prose"], "Bad value 'prose' for style"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, cause):
    assert_one_line(cli("solve", *arguments), 2, cause)


def test_a_silent_server_exits_with_1(start, served, server):
    server.respond = lambda _: threading.Event().wait(600)
    out, err = (process := start("solve", PIPES, *served, "--timeout", "1")).communicate(timeout=300)
    assert_one_line((process.returncode, out, err), 1, "no answer within 1 s")


def test_a_failed_download_exits_with_1(start, server, tmp_path):
    process = start("solve", PIPES, "--model", "local:no/model", HF_ENDPOINT=server.url, HF_HOME=str(tmp_path))
    out, err = process.communicate(timeout=600)
    assert_one_line((process.returncode, out, err), 1, "Could not download no/model")


def test_a_bad_key_exits_with_1_after_one_call(cli, served, server):
    def refuse(_):
        raise Refusal(401)

    server.respond = refuse
    assert_one_line(cli("solve", PIPES, *served), 1, "Check KEMRP_API_KEY")
    assert len(server.requests) == 1


@pytest.mark.slow
def test_help_imports_nothing_heavy():
    command = [sys.executable, "-P", "-X", "importtime", "-m", "kemrp", "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.check_output(command, stderr=subprocess.STDOUT, text=True).split("\n")
    }
    assert "typer" in imported
    assert not imported & {"langgraph", "langchain_core", "numpy", "networkx", "sympy", "chromadb", "pydantic"}
