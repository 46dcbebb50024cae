import asyncio
import json
import re
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import kemrp
from tests.servers import ROOT, model_variables
from tests.support import PIPES, SOLVED, HashEmbedder, Refusal, ScriptedModel, script

SOLVE, FIND = "solve_math_problem", "find_math_concepts"


class AgentModel(GenericFakeChatModel):
    disable_streaming: bool = True

    def bind_tools(self, tools, **_):
        return self


@pytest.fixture
def settings(small_graph):
    return {"embedder": HashEmbedder(), "kg": small_graph}


def call(problem=PIPES, name=SOLVE):
    return {"type": "tool_call", "id": name, "name": name, "args": {"problem": problem}}


def solving(settings, **replies):
    return kemrp.as_tool(model=ScriptedModel(respond=script(**replies)), **settings)


def agent_with(tools, **options):
    replies = [AIMessage("", tool_calls=[call(name=tool.name) for tool in tools]), AIMessage("Four hours.")]
    return create_agent(AgentModel(messages=iter(replies)), tools, checkpointer=InMemorySaver(), **options)


def test_the_model_gets_short_text_and_the_program_the_whole_solution(settings):
    steps = "A long step. " * 500 + "Done."
    message = solving(settings, reason=SOLVED | {"analyze": steps}).invoke(call())
    assert message.content.startswith("Answer: 4\nStatus: checked.")
    assert len(message.content) < 1600
    assert isinstance(message.artifact, kemrp.Solution) and message.artifact.analyze == steps


def test_steps_that_end_in_a_corrected_answer_are_not_passed_on(settings):
    message = solving(settings, reason=SOLVED | {"analyze": "So it takes 9 hours.", "answer": "9"}).invoke(call())
    assert message.content.startswith("Answer: 4\nStatus: corrected.")
    assert "9 hours" not in message.content


def test_the_concepts_tool_needs_no_chat_model(settings, monkeypatch):
    monkeypatch.setenv("KEMRP_MODEL", "deepseek")  # With no key, so that loading it would fail.
    tool = kemrp.as_concepts_tool(**settings)
    message = tool.invoke(call(name=FIND))
    assert message.content.splitlines()[1].startswith("- work rate: Rates of work add up")
    assert f"Path: {' > '.join(message.artifact.paths[0])}" in message.content
    assert type(message.artifact) is kemrp.Findings
    assert tool.invoke("Hello there") == "No concept of the graph fits this problem."


def test_threads_and_tasks_each_get_their_own_answer(settings):
    def double(messages):
        number = re.search(r"Double (\d+)", messages[-1]["content"])[1]
        return {"equations": [f"answer = 2 * {number}"], "answer": str(2 * int(number))}

    solver = kemrp.Solver(ScriptedModel(respond=script(reason=double)), **settings)
    solve, find = kemrp.as_tool(solver), kemrp.as_concepts_tool(solver)
    calls = [call(f"Double {number}.") for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        threaded = list(pool.map(solve.invoke, calls))
    alone = solve.invoke(calls[0]).artifact.usage
    for messages in (threaded, asyncio.run(solve.abatch(calls))):
        assert [message.artifact.answer for message in messages] == [str(2 * number) for number in range(12)]
        assert messages[0].artifact.usage == alone
    for messages in (find.batch(calls), asyncio.run(find.abatch(calls))):
        assert [message.artifact.problem for message in messages] == [each["args"]["problem"] for each in calls]


@pytest.mark.parametrize(("problem", "reason", "words"), [("", SOLVED, "is empty"), (PIPES, "Hm.", "no usable answer")])
def test_a_failed_problem_is_an_error_message_for_the_agent(settings, problem, reason, words):
    message = solving(settings, reason=reason).invoke(call(problem))
    assert (message.status, message.artifact) == ("error", None)
    assert words in message.content


def test_what_only_a_person_can_mend_is_raised(settings, server):
    def refuse(_):
        raise Refusal(401)

    server.respond = refuse
    with pytest.raises(kemrp.AccessError):
        kemrp.as_tool(model="compatible:x", base_url=server.url, **settings).invoke(call())
    with pytest.raises(kemrp.InputError, match="DEEPSEEK_API_KEY"):
        kemrp.as_tool(model="deepseek", **settings).invoke(call())
    with pytest.raises(kemrp.InputError, match="either a Solver, or settings"):
        kemrp.as_tool(kemrp.Solver(), mode="fast")


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
@pytest.mark.parametrize("in_a_loop", [False, True])
def test_both_tools_work_in_an_agent_and_leave_its_store_alone(settings, in_a_loop, durability):
    agent = agent_with([solving(settings), kemrp.as_concepts_tool(**settings)], context_schema=dict)
    invoke = (lambda *given, **named: asyncio.run(agent.ainvoke(*given, **named))) if in_a_loop else agent.invoke
    config = {"configurable": {"thread_id": "1"}, "recursion_limit": 4}
    result = invoke({"messages": PIPES}, config, context={"mode": "dark"}, durability=durability)
    _, _, solved, found, last = result["messages"]
    assert (solved.artifact.answer, found.artifact.concepts[0], last.text) == ("4", "work rate", "Four hours.")
    assert {saved.config["configurable"]["checkpoint_ns"] for saved in agent.checkpointer.list(None)} == {""}
    stored = agent.get_state(config).values["messages"][2].artifact
    assert kemrp.Solution.model_validate(stored) == solved.artifact


def test_the_tool_runs_after_a_persons_approval(settings):
    agent = agent_with([solving(settings)], middleware=[HumanInTheLoopMiddleware({SOLVE: True})])
    config = {"configurable": {"thread_id": "1"}}
    assert agent.invoke({"messages": PIPES}, config)["__interrupt__"]
    messages = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), config)["messages"]
    assert messages[2].artifact.answer == "4"


def test_the_solve_nests_in_the_agents_trace_and_stays_out_of_its_message_stream(settings):
    collector = RunCollectorCallbackHandler()
    config = {"configurable": {"thread_id": "1"}, "callbacks": [collector]}
    stream = agent_with([solving(settings)]).stream({"messages": PIPES}, config, stream_mode="messages", subgraphs=True)
    assert [message.text[:9] for _, (message, _) in stream] == ["", "Answer: 4", "Four hour"]
    (run,) = collector.traced_runs
    for name in ("tools", SOLVE, "kemrp", "reason", "reason call"):
        (run,) = (child for child in run.child_runs if child.name == name)


def test_the_agent_example(server, monkeypatch, capsys):
    solve = script()

    def respond(messages):
        if "tutor" not in messages[0]["content"]:
            return solve(messages)
        if messages[-1]["role"] == "tool":
            return messages[-1]["content"].splitlines()[0]
        function = {"name": SOLVE, "arguments": json.dumps({"problem": messages[-1]["content"]})}
        reply = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
        raise Refusal(200, {"choices": [{"index": 0, "message": reply, "finish_reason": "tool_calls"}]})

    server.respond = respond
    monkeypatch.setattr("kemrp.nodes.resources.HubEmbedder", lambda _: HashEmbedder())
    monkeypatch.setattr(sys, "argv", ["agent.py", "openai:scripted"])
    for name, value in (model_variables(server) | {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}).items():
        monkeypatch.setenv(name, value)
    runpy.run_path(ROOT / "examples" / "agent.py")
    assert capsys.readouterr().out == "KEMRP: 4 (checked)\nAgent: Answer: 4\n"


def test_a_hints_artifact_holds_only_the_hints(settings):
    message = solving(settings).invoke(call() | {"args": {"problem": PIPES, "hint": 1}})
    assert message.content.startswith("Hint 1: ") and message.artifact.analyze == message.content
    assert not re.search(r"\b4\b", message.artifact.model_dump_json(exclude={"usage"}))
