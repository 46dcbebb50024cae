"""The tools, for a client of the Model Context Protocol."""

import asyncio
import os
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from kemrp.agents.tools import (
    CHECK,
    DESCRIPTIONS,
    FIND,
    SOLVE,
    Answer,
    HintCount,
    Problem,
    Record,
    Working,
    checked_summary,
    findings_summary,
    solution_summary,
)
from kemrp.core.errors import KemrpError
from kemrp.core.solution import Findings, Solution
from kemrp.core.verdicts import CheckedWorking
from kemrp.maths.working.checking import check
from kemrp.solver import Solver


def mcp_server(solver: Solver, finder: Solver) -> MCPServer:
    server = MCPServer("kemrp", version=version("kemrp"), log_level=None)
    harmless = ToolAnnotations(read_only_hint=True)

    @server.tool(SOLVE, description=DESCRIPTIONS[SOLVE], annotations=harmless)
    async def solve(problem: Problem, hint: HintCount = 0) -> Annotated[CallToolResult, Solution]:
        if hint:
            return await _call(lambda text: _only_hints(solver.solve(text), hint), problem, lambda each: each.analyze)
        return await _call(solver.solve, problem, solution_summary)

    @server.tool(FIND, description=DESCRIPTIONS[FIND], annotations=harmless)
    async def find(problem: Problem) -> Annotated[CallToolResult, Findings]:
        return await _call(finder.concepts, problem, findings_summary)

    @server.tool(CHECK, description=DESCRIPTIONS[CHECK], annotations=harmless)
    async def check_working(
        problem: Problem, working: Working, answer: Answer = ""
    ) -> Annotated[CallToolResult, CheckedWorking]:
        return await _call(lambda problem: check(problem, working, answer=answer), problem, checked_summary)

    return server


def _only_hints(solution: Solution, count: int) -> Solution:
    """Many clients show the structured record to their model, so it must not hold the answer either."""
    kept = solution.model_dump(include={"problem", "language", "mode", "model", "usage"})
    return Solution(**kept, answer="", stated_answer="", status="unchecked", analyze=solution_summary(solution, count))


async def serve_and_exit(server: MCPServer) -> None:
    """Serve over stdio. When the client has gone, a solve that is under way must not go on spending tokens."""
    await server.run_stdio_async()
    os._exit(0)


async def _call(work: Callable[[str], Record], problem: str, summary: Callable[[Record], str]) -> CallToolResult:
    try:
        record = await asyncio.to_thread(work, problem)
    except KemrpError as error:
        raise ToolError(str(error)) from None  # The client is shown the text of no other exception.
    text = TextContent(type="text", text=summary(record))
    return CallToolResult(content=[text], structured_content=record.model_dump(mode="json"))
