"""`kemrp mcp`, through the official client."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading

import pytest
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.tools import load_mcp_tools
from mcp.shared.memory import create_connected_server_and_client_session

from kemrp import CheckedWorking, Findings, Solution, Solver
from kemrp.agents.mcp_server import mcp_server
from tests.servers import ROOT, model_variables
from tests.support import PIPES, HashEmbedder, ScriptedModel


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_the_example_calls_both_tools_over_stdio(server, tmp_path, version):
    python = [sys.executable]
    if version == 2:  # The lock has version 1 of `mcp`, which the adapters need.
        uv = shutil.which("uv") or pytest.skip("needs uv")
        python = [uv, "run", "--no-project", "--python", sys.executable, "--with", "mcp>=2.4,<3", "python"]
    done = subprocess.run(
        [*python, ROOT / "examples" / "mcp_client.py"],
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


def test_results_are_structured_progress_is_sent_and_an_error_is_in_words(small_graph):
    solver, progress = Solver(ScriptedModel(), embedder=HashEmbedder(), kg=small_graph, mode="fast"), []

    async def hear(done, total, message):
        progress.append(message)

    async def converse():
        async with create_connected_server_and_client_session(mcp_server(solver, solver)) as client:
            tools = (await client.list_tools()).tools
            failed = await client.call_tool("solve_math_problem", {"problem": "x" * 8001})
            calls = (client.call_tool(tool.name, {"problem": PIPES}, progress_callback=hear) for tool in tools[:2])
            checked = client.call_tool("check_math_working", {"problem": "", "working": "6 * 7 = 48"})
            marked = client.call_tool("diagnose_math_mistake", {"problem": PIPES, "answer": "18"})
            return tools, failed, await asyncio.gather(*calls, checked, marked)

    tools, failed, (solved, found, checked, marked) = asyncio.run(converse())
    assert [tool.name for tool in tools[:3]] == ["solve_math_problem", "find_math_concepts", "check_math_working"]
    assert [list(tool.inputSchema["properties"]) for tool in tools[:2]] == [["problem", "hint"], ["problem"]]
    assert "answer" in tools[0].outputSchema["required"]
    assert failed.isError and "the limit is 8,000 characters" in failed.content[0].text
    assert Solution.model_validate(solved.structuredContent).answer == "4" and "Solving" in progress
    assert Findings.model_validate(found.structuredContent).concepts[0] == "work rate"
    assert CheckedWorking.model_validate(checked.structuredContent).steps[0].right_value == "42"
    assert marked.structuredContent["verdict"] == "wrong"


@pytest.mark.slow
def test_langchains_adapters_load_and_call_the_tools_from_the_same_environment(server):
    environment = dict(os.environ) | model_variables(server) | {"KEMRP_MODE": "fast"}
    ours = {"transport": "stdio", "command": sys.executable, "args": ["-m", "kemrp", "mcp"], "env": environment}

    async def converse():
        async with MultiServerMCPClient({"kemrp": ours}).session("kemrp") as session:
            return await (await load_mcp_tools(session))[0].ainvoke({"problem": PIPES})

    assert "Answer: 4" in str(asyncio.run(converse()))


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
