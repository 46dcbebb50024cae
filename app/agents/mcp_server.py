"""The tools, for a client of the Model Context Protocol. It runs on versions 1 and 2 of the `mcp` package."""

import asyncio
import itertools
import os
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

from mcp.types import CallToolResult, ToolAnnotations

from kemrp.agents import tools
from kemrp.agents.tools import (
    CHECK,
    DESCRIPTIONS,
    DIAGNOSE,
    FIND,
    SOLVE,
    Answer,
    HintCount,
    Problem,
    Record,
    Reference,
    Working,
)
from kemrp.core.errors import KemrpError
from kemrp.core.solution import Event, Findings, Solution
from kemrp.core.threads import in_thread
from kemrp.core.verdicts import CheckedWorking, Diagnosis
from kemrp.graph.running import solve_streaming
from kemrp.maths.working.checking import check
from kemrp.solver import Solver

_IS_VERSION_1 = version("mcp").startswith("1.")
_SERVER_MODULE = "mcp.server.fastmcp" if _IS_VERSION_1 else "mcp.server.mcpserver"
_library: Any = import_module(_SERVER_MODULE)
_TOKENS_PER_REPORT = 25


def mcp_server(solver: Solver, finder: Solver) -> Any:
    if _IS_VERSION_1:
        server = _library.FastMCP("kemrp", log_level="WARNING")
        server._mcp_server.version = version("kemrp")
    else:
        server = _library.MCPServer("kemrp", version=version("kemrp"), log_level=None)

    def offer(name: str, tool: Callable[..., Any]) -> None:
        read_only = ToolAnnotations.model_validate({"readOnlyHint": True})
        server.tool(name, description=DESCRIPTIONS[name], annotations=read_only)(tool)

    async def solve(
        context: _library.Context, problem: Problem, hint: HintCount = 0
    ) -> Annotated[CallToolResult, Solution]:
        on_event = _reporter(context)

        def work() -> Solution:
            solution = solve_streaming(problem, solver._toolkit(), on_event)
            return tools.only_hints(solution, hint) if hint else solution

        return await _call(work, lambda each: each.analyze if hint else tools.solution_summary(each))

    async def find(problem: Problem) -> Annotated[CallToolResult, Findings]:
        return await _call(lambda: finder.concepts(problem), tools.findings_summary)

    async def check_working(
        problem: Problem, working: Working, answer: Answer = ""
    ) -> Annotated[CallToolResult, CheckedWorking]:
        return await _call(lambda: check(problem, working, answer=answer), tools.checked_summary)

    async def diagnose(
        problem: Problem, working: Working = "", answer: Answer = "", reference: Reference = ""
    ) -> Annotated[CallToolResult, Diagnosis]:
        return await _call(lambda: solver.diagnose(problem, working, answer, reference), tools.diagnosis_summary)

    offer(SOLVE, solve)
    offer(FIND, find)
    offer(CHECK, check_working)
    offer(DIAGNOSE, diagnose)
    return server


def _reporter(context: Any) -> Callable[[Event], None]:
    """Progress keeps a client from giving up on a slow model. It holds no step, which could reveal the answer."""
    loop, reports, tokens = asyncio.get_running_loop(), itertools.count(1), itertools.count(1)

    def on_event(event: Event) -> None:
        if event.kind == "stage" or (count := next(tokens)) % _TOKENS_PER_REPORT == 0:
            message = event.text if event.kind == "stage" else f"Writing: {count} tokens"
            asyncio.run_coroutine_threadsafe(context.report_progress(next(reports), None, message), loop).exception()

    return on_event


async def serve_and_exit(server: Any) -> None:
    """Serve over stdio. When the client has gone, a solve that is under way must not go on spending tokens."""
    await server.run_stdio_async()
    os._exit(0)


async def _call(work: Callable[[], Record], summary: Callable[[Record], str]) -> CallToolResult:
    try:
        record = await in_thread(work)
    except KemrpError as error:  # The client is shown the text of no other exception.
        raise import_module(f"{_SERVER_MODULE}.exceptions").ToolError(str(error)) from None
    content = [{"type": "text", "text": summary(record)}]
    return CallToolResult.model_validate({"content": content, "structuredContent": record.model_dump(mode="json")})
