"""The workflow that holds a conversation. It takes and gives `messages`, and has no other state."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import cast

from langchain_core.messages import AnyMessage
from langgraph.graph import END, START, StateGraph

from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.language import detect_language
from kemrp.core.solution import Event, Solution
from kemrp.graph.running import solve_aloud, streamed
from kemrp.graph.steps import Builder, add_plain_nodes
from kemrp.maths.hints import hints_for, hints_text
from kemrp.nodes.conversation.replies import explanation, said, solution_reply
from kemrp.nodes.conversation.thread import Intent, Thread, Topic, Turn, reply, turn_in
from kemrp.nodes.conversation.what_if import changed_numbers, restated, solved_again
from kemrp.nodes.toolkit import Toolkit, tell

Node = Callable[[Thread, Toolkit], Thread]


def chat_workflow(context: type) -> Builder:
    builder = StateGraph(Thread, context_schema=context)
    add_plain_nodes(builder, *map(_replying_to_failure, nodes := (solve, hint, what_if, explain, invite)))
    builder.add_conditional_edges(START, intent)
    for node in nodes:
        builder.add_edge(node.__name__, END)
    return builder


def intent(thread: Thread) -> Intent:
    return turn_in(thread["messages"]).intent


def solve(thread: Thread, toolkit: Toolkit) -> Thread:
    topic = _topic(turn_in(thread["messages"]), toolkit, aloud=True)
    return reply(solution_reply(topic.solution), topic)


def hint(thread: Thread, toolkit: Toolkit) -> Thread:
    topic = _topic(turn := turn_in(thread["messages"]), toolkit)
    count = min(topic.hints + turn.hints + 1, len(hints_for(topic.solution)))
    given = hints_text(topic.solution, count).removeprefix(hints_text(topic.solution, count - 1))
    return reply(given.strip(), Topic(solution=topic.solution, hints=count))


def what_if(thread: Thread, toolkit: Toolkit) -> Thread:
    """The changed problem is said back, and becomes the thread's problem."""
    before = _topic(turn := turn_in(thread["messages"]), toolkit).solution
    numbers = changed_numbers(before.problem, turn.text)
    if numbers and (after := solved_again(before, numbers)):
        how = said("same_equations", before.language)
    else:
        problem = restated(before.problem, numbers) if numbers else f"{before.problem}\n{turn.text}"
        after, how = _solved(problem, toolkit, aloud=True), said("solved_anew", before.language)
    return reply(f"{after.problem}\n\n{how}\n{solution_reply(after)}", Topic(solution=after))


def explain(thread: Thread, toolkit: Toolkit) -> Thread:
    topic = _topic(turn := turn_in(thread["messages"]), toolkit)
    return reply(explanation(turn.text, topic.solution, thread["messages"], toolkit), topic)


def invite(thread: Thread, toolkit: Toolkit) -> Thread:
    turn = turn_in(thread["messages"])
    return reply(said("invite", detect_language(turn.text)), turn.topic)


def _topic(turn: Turn, toolkit: Toolkit, aloud: bool = False) -> Topic:
    return turn.topic or Topic(solution=_solved(turn.problem, toolkit, aloud))


def _solved(problem: str, toolkit: Toolkit, aloud: bool) -> Solution:
    """Its tokens are still unchecked, so they go to the `custom` stream and are no message."""

    def pass_on(event: Event) -> None:
        if aloud or event.kind == "stage":
            tell({event.kind: event.text})

    return solve_aloud(problem, toolkit, pass_on)


def _replying_to_failure(node: Node) -> Node:
    """A thread goes on after a bad message or reply. What needs a person, such as a bad key, is raised."""

    @wraps(node)
    def guarded(thread: Thread, toolkit: Toolkit) -> Thread:
        try:
            return node(thread, toolkit)
        except AccessError:
            raise
        except (InputError, ModelError) as error:
            turn = turn_in(thread["messages"])
            return reply(said("failed", detect_language(turn.text), error), turn.topic)

    return guarded


def converse(messages: Sequence[AnyMessage], toolkit: Toolkit, hear: Callable[[dict[str, str]], object]) -> AnyMessage:
    """The next reply. `hear` gets each event of the `custom` stream."""
    state = streamed(chat_workflow, {"messages": messages}, toolkit, lambda mode, part: mode == "custom" and hear(part))
    return cast(AnyMessage, state["messages"][-1])
