"""The workflow that holds a conversation. It takes and gives `messages`, and keeps nothing else between turns."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from langchain_core.messages import AnyMessage
from langgraph.graph import END, START, StateGraph

from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.language import Language, detect_language
from kemrp.core.messages import translate, translator
from kemrp.core.solution import Solution
from kemrp.graph.running import solve_problem, solve_streaming, streamed
from kemrp.graph.steps import Builder, add_plain_nodes
from kemrp.maths.hints import HINTS_BEFORE_THE_ANSWER, hint_lines
from kemrp.maths.reading.question import read_question
from kemrp.maths.working.changing import solve_again
from kemrp.maths.working.solution import read_solution
from kemrp.nodes.conversation.explaining import explanation
from kemrp.nodes.conversation.meaning import Meaning, changed_problem, meaning_of, own_answer
from kemrp.nodes.conversation.practising import practice_problem
from kemrp.nodes.conversation.replies import diagnosis_reply, paragraphs, solution_reply
from kemrp.nodes.conversation.thread import Thread, Topic, Turn, problem_heading, reply, turn_in
from kemrp.nodes.diagnosis.judge import diagnose_against
from kemrp.nodes.diagnosis.reference import own_reference
from kemrp.nodes.diagnosis.state import Attempt
from kemrp.nodes.streaming import without_streaming
from kemrp.nodes.toolkit import Toolkit, emit, progress
from kemrp.prompts.conversation import Kind


class Talk(Thread, total=False):
    meaning: dict[str, Any] | None
    """What the last message is, as a `Meaning`. None if it could not be read, and has had its reply."""


Response = tuple[str, Topic | None]
"""A reply, and the problem that the thread is about after it."""
Responder = Callable[[Turn, Meaning, Sequence[AnyMessage], Toolkit], Response]


def chat_workflow(context: type) -> Builder:
    builder = StateGraph(Talk, context_schema=context, input_schema=Thread, output_schema=Thread)
    add_plain_nodes(builder, read_message, *map(_as_node, _RESPONDERS.values()))
    builder.add_edge(START, "read_message")
    names = [responder.__name__ for responder in _RESPONDERS.values()]
    builder.add_conditional_edges("read_message", after_reading, [*names, END])
    for name in names:
        builder.add_edge(name, END)
    return builder


def read_message(talk: Talk, toolkit: Toolkit) -> dict[str, Any]:
    turn = turn_in(talk["messages"])
    try:
        return {"meaning": meaning_of(turn, toolkit).model_dump()}
    except (InputError, ModelError) as error:
        return {"meaning": None, **_apology(turn, error)}


def after_reading(talk: Talk) -> str:
    return _RESPONDERS[Meaning.model_validate(talk["meaning"]).kind].__name__ if talk["meaning"] else END


def solve(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    language = detect_language(turn.text)
    solution = _solved(turn.text, toolkit, turn.must_hide)
    if turn.must_hide:
        return _first_hint(Topic(problem=solution.problem, solution=solution), language)
    text = paragraphs(problem_heading(solution.problem, language), solution_reply(solution, language))
    return text, Topic(problem=solution.problem, solution=solution)


def what_if(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    """The changed problem is shown, and becomes the thread's problem."""
    _ = translator(turn.language)
    if not (turn.topic and (problem := changed_problem(turn.topic.problem, turn.text, toolkit))):
        return _("I am not sure what should change. Say which number or fact, and to what."), turn.topic
    how = _("One number has changed, so the same equations were solved again exactly.")
    if not (solution := _from_the_same_equations(turn.topic.solution, problem)):
        solution, how = _solved(problem, toolkit, turn.hides), _("The model has solved it anew.")
    topic = Topic(problem=solution.problem, solution=solution, hidden=turn.topic.hidden)
    if turn.hides:
        return _first_hint(topic, turn.language)
    heading = problem_heading(solution.problem, turn.language)
    return paragraphs(heading, how, solution_reply(solution, turn.language)), topic


def diagnose(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    if not (turn.topic and (answer := own_answer(turn.text, turn.topic.problem))):
        return translate("I am not sure what your answer is. Send it on its own.", turn.language), turn.topic
    topic, solution = _with_solution(turn, toolkit)
    has_working = read_solution(turn.text, read_question(topic.problem)).claims
    attempt = Attempt(problem=topic.problem, working=turn.text if has_working else "", answer=answer)
    found = diagnose_against(own_reference(solution, key=""), attempt, toolkit)
    topic = topic.model_copy(update={"hidden": topic.hidden and found.verdict != "right"})
    return diagnosis_reply(found, turn.language, turn.hides), topic


def explain(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    _ = translator(turn.language)
    topic, solution = _with_solution(turn, toolkit)
    progress("Answering the question")
    if not turn.hides:
        text = explanation(turn, solution, messages, toolkit)
    elif not (text := without_streaming(lambda: explanation(turn, solution, messages, toolkit))):
        return _("I cannot explain that without giving the answer away. Ask for a hint."), topic
    return paragraphs(text, _("The model wrote this. Only its calculations are checked.")), topic


def hint(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    if meaning.brings_a_problem:
        solution = _solved(turn.text, toolkit, hidden=True)
        return _first_hint(Topic(problem=solution.problem, solution=solution, hidden=True), solution.language)
    if not turn.topic:
        return invite(turn, meaning, messages, toolkit)
    topic, solution = _with_solution(turn, toolkit)
    if turn.must_hide and topic.hints >= HINTS_BEFORE_THE_ANSWER:
        return translate("That was the last hint. Send me your answer, and I will check it.", turn.language), topic
    lines = hint_lines(solution, turn.language)
    count = min(topic.hints + 1, len(lines))
    return lines[count - 1], topic.model_copy(update={"hints": count, "hidden": topic.hidden and count < len(lines)})


def reveal(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    if turn.must_hide:
        return translate("The solution is hidden. Ask for a hint, or send me your answer.", turn.language), turn.topic
    topic, solution = _with_solution(turn, toolkit)
    text = paragraphs(problem_heading(topic.problem, turn.language), solution_reply(solution, turn.language))
    return text, topic.model_copy(update={"hidden": False})


def practise(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    """On the concepts of the thread's problem, or else on those that the message names."""
    _ = translator(turn.language)
    about, known = (turn.topic.problem, turn.topic.solution) if turn.topic else (turn.text, None)
    retriever = toolkit.resources.retriever(detect_language(about), toolkit.options.max_grade)
    concepts = [*known.shown, *known.key_concepts, *known.route] if known else []
    concepts += [match.name for match in retriever.find(about)]
    if not (solution := practice_problem(retriever.graph, concepts, messages)):
        return _("I have no other problem of this kind. You can change a number in this one."), turn.topic
    text = paragraphs(problem_heading(solution.problem, turn.language), _("Send me your answer, or ask for a hint."))
    return text, Topic(problem=solution.problem, solution=solution, hidden=True)


def invite(turn: Turn, meaning: Meaning, messages: Sequence[AnyMessage], toolkit: Toolkit) -> Response:
    _ = translator(turn.language)
    offer = _("I can explain a step, change the problem, check your answer, or give a hint or a similar problem.")
    if turn.topic:
        return paragraphs(offer, _("What would you like?")), turn.topic
    return paragraphs(_("Send me a math word problem, in English or Chinese."), offer), None


_RESPONDERS: dict[Kind, Responder] = {
    "new": solve,
    "change": what_if,
    "check": diagnose,
    "explain": explain,
    "hint": hint,
    "reveal": reveal,
    "practice": practise,
    "other": invite,
}


def _first_hint(topic: Topic, language: Language) -> Response:
    assert topic.solution
    text = paragraphs(problem_heading(topic.problem, language), hint_lines(topic.solution, language)[0])
    return text, topic.model_copy(update={"hints": 1})


def _from_the_same_equations(before: Solution | None, problem: str) -> Solution | None:
    if not before or before.status != "checked" or before.confidence == "unsure":
        return None
    if not (again := solve_again(before.problem, before.equations, before.answer, problem)):
        return None
    working = {"equations": again.equations, "analyze": "\n".join(again.steps)}
    answer = {"answer": again.answer, "stated_answer": again.answer, "confidence": None, "confidence_reason": ""}
    steps = read_solution(again.steps, read_question(problem)).steps()
    return before.model_copy(update={"problem": problem, "steps": steps, **working, **answer})


def _with_solution(turn: Turn, toolkit: Toolkit) -> tuple[Topic, Solution]:
    """The thread's problem is solved again if its solution was lost on the way."""
    assert turn.topic
    solution = turn.topic.solution or _solved(turn.topic.problem, toolkit, hidden=True)
    return turn.topic.model_copy(update={"solution": solution}), solution


def _solved(problem: str, toolkit: Toolkit, hidden: bool) -> Solution:
    """Its steps are still unchecked as they come, so they go to the `custom` stream and are no message."""
    if not hidden:
        return solve_streaming(problem, toolkit, lambda event: emit({event.kind: event.text}))
    progress("Solving")
    return without_streaming(lambda: solve_problem(problem, toolkit))


def _as_node(responder: Responder) -> Callable[[Talk, Toolkit], Thread]:
    def node(talk: Talk, toolkit: Toolkit) -> Thread:
        turn, meaning = turn_in(talk["messages"]), Meaning.model_validate(talk["meaning"])
        try:
            return reply(*responder(turn, meaning, talk["messages"], toolkit), turn.must_hide)
        except (InputError, ModelError) as error:
            return _apology(turn, error)

    node.__name__ = responder.__name__
    return node


def _apology(turn: Turn, error: Exception) -> Thread:
    """A thread goes on after a bad message or reply. What needs a person, such as a bad key, is raised."""
    if isinstance(error, AccessError):
        raise error
    cause = translate(str(error), turn.language)
    return reply(translate("I could not answer that. {cause}", turn.language, cause=cause), turn.topic, turn.must_hide)


def converse(
    messages: Sequence[AnyMessage], toolkit: Toolkit, on_event: Callable[[dict[str, str]], object]
) -> AnyMessage:
    """The next reply. `on_event` gets each event of the `custom` stream."""

    def on_part(mode: str, part: Any) -> None:
        if mode == "custom":
            on_event(part)

    state = streamed(chat_workflow, {"messages": messages}, toolkit, on_part)
    return cast(AnyMessage, state["messages"][-1])
