"""`kemrp mcp`, through the official client."""

import asyncio
import json
import os
import subprocess
import sys
import threading

import pytest
from mcp import Client

from kemrp import CheckedWorking, Findings, Solution, Solver
from kemrp.agents.mcp_server import mcp_server
from tests.servers import ROOT, model_variables
from tests.support import PIPES, HashEmbedder, ScriptedModel


@pytest.mark.slow
def test_the_example_calls_both_tools_over_stdio(server, tmp_path):
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / "mcp_client.py"],
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env=os.environ | model_variables(server) | {"KEMRP_MODE": "paper", "KEMRP_ROUNDS": "0"},
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert "\n- work rate: Rates of work add up" in done.stdout
    assert "\nAnswer: 4\nStatus: unchecked." in done.stdout
    assert len(server.requests) == 2  # Keywords and the solution: the search for concepts asked nothing.


def test_results_are_structured_and_an_error_is_in_words(small_graph):
    solver = Solver(ScriptedModel(), embedder=HashEmbedder(), kg=small_graph, mode="fast")

    async def converse():
        async with Client(mcp_server(solver, solver)) as client:
            tools = (await client.list_tools()).tools
            failed = await client.call_tool("solve_math_problem", {"problem": "x" * 8001})
            calls = (client.call_tool(tool.name, {"problem": f"{PIPES} 工程问题"}) for tool in tools[:2])
            checked = client.call_tool("check_math_working", {"problem": "", "working": "6 * 7 = 48"})
            return tools, failed, await asyncio.gather(*calls, checked)

    tools, failed, (solved, found, checked) = asyncio.run(converse())
    assert [tool.name for tool in tools] == ["solve_math_problem", "find_math_concepts", "check_math_working"]
    assert [list(tool.input_schema["properties"]) for tool in tools[:2]] == [["problem", "hint"], ["problem"]]
    assert "answer" in tools[0].output_schema["required"]
    assert failed.is_error and "the limit is 8,000 characters" in failed.content[0].text
    assert Solution.model_validate(solved.structured_content).answer == "4"
    assert Findings.model_validate(found.structured_content).concepts[0] == "work rate"
    assert CheckedWorking.model_validate(checked.structured_content).steps[0].right_value == "42"


def test_the_server_ends_with_its_client_even_in_mid_solve(server, start):
    asked, over = threading.Event(), threading.Event()
    server.respond = lambda _: (asked.set(), over.wait(600))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "solve_math_problem", "arguments": {"problem": PIPES}}},
    ]
    process = start("mcp", **model_variables(server))
    try:
        print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=process.stdin, flush=True)
        assert asked.wait(240)
        process.stdin.close()
        assert process.wait(60) == 0
    finally:
        over.set()
