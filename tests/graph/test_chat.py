"""The `chat` graph, and `kemrp chat`."""

import json
import re

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from kemrp import Solver
from kemrp.graph import chat
from kemrp.graph.chatting import converse
from kemrp.nodes import resources
from tests.servers import model_variables
from tests.support import HashEmbedder, ScriptedModel

COAT = "A coat costs $68 after a 15% discount. What was the original price?"
TAXED = "A coat costs $68 after a 15% discount and 5% tax. What was the original price?"
SOLVED = {"analyze": "1 - 0.15 = 0.85\n68 / 0.85 = 80", "equations": ["answer = 68 / (1 - 0.15)"], "answer": "80"}
CHANGES = {
    "20% off?": COAT.replace("15", "20"),
    "And $100?": f"<problem>{COAT.replace('15', '20').replace('68', '100')}</problem>",
    "With 5% tax?": TAXED,
    "What if it were 7?": "unclear",
    "What if it were 9?": COAT,
    "What if it were 11?": COAT.replace("coat", "hat"),
}
LABELS = {
    COAT: "new",
    **dict.fromkeys(CHANGES, "change"),
    **dict.fromkeys(["Is it 68 * 1.15 = 78.20?", "I did 68 / 0.85 = 70", "My answer is $80, is that right?"], "check"),
    **dict.fromkeys(["Hint", f"Just a hint: {COAT}"], "hint"),
    "Tell me": "Label: **Reveal**",
    "One more": "practice",
    "What can you do?": "other",
    "Hm": "musing",
}
EXPLANATION = "The sale price is a part of the old one.\nSo 80 * 0.85 = 66."


def respond(messages, explanations=()):
    system, last = messages[0]["content"], messages[-1]["content"]
    if "practice" in system:
        return LABELS.get(last.partition("Message: ")[2], "explain")
    if "Rewrite" in system:
        return CHANGES[last.partition("Change: ")[2]]
    if "last message" in system or "最后一条消息" in system:
        return explanations.pop(0) if explanations else EXPLANATION
    return json.dumps(SOLVED)


class Conversation:
    def __init__(self, kg, as_bare_text=False):
        self.messages, self.events, self.explanations, self._as_bare_text = [], [], [], as_bare_text
        self.model = ScriptedModel(respond=lambda messages: respond(messages, self.explanations))
        self._toolkit = Solver(self.model, embedder=HashEmbedder(), kg=kg, mode="fast")._toolkit()

    def say(self, text, **further):
        self.messages.append(HumanMessage(text, additional_kwargs=further))
        reply = converse(self.messages, self._toolkit, self.events.append)
        self.messages.append(AIMessage(reply.text) if self._as_bare_text else reply)
        return reply.text

    @property
    def solves(self):
        return sum('"equations"' in call[0]["content"] for call in self.model.calls)


@pytest.fixture
def talk(small_graph):
    talk = Conversation(small_graph)
    assert "Answer: 80 (checked)" in talk.say(COAT)
    return talk


@pytest.fixture
def with_served_model(server, monkeypatch, small_graph):
    server.respond = respond
    monkeypatch.setattr(resources, "HubEmbedder", lambda _: HashEmbedder())
    for name, value in (model_variables(server) | {"KEMRP_MODE": "fast", "KEMRP_KG": str(small_graph)}).items():
        monkeypatch.setenv(name, value)


def tells_the_answer(text):
    return bool(re.search(r"(?<![\w.-])80(?![\w-])", text))


def test_a_question_is_answered_from_the_solution_and_a_false_calculation_is_marked(talk):
    assert "80 * 0.85 = 66. [False: it should give 68.]" in talk.say("Why divide by 0.85?")
    assert "68 / 0.85 = 80" in talk.model.calls[-1][1]["content"]
    assert "以上是模型的解释" in talk.say("为什么用除法？") and "中文" in talk.model.calls[-1][0]["content"]


def test_one_changed_number_is_solved_from_the_same_equations_and_the_problem_is_shown(talk):
    changed = talk.say("20% off?")
    assert changed.startswith(f"Problem: {COAT.replace('15', '20')}\n\n") and "Answer: 85 (checked)" in changed
    assert "Answer: 125 (checked)" in talk.say("And $100?") and talk.solves == 1


def test_any_other_change_is_solved_anew_and_shown(talk):
    assert talk.say("With 5% tax?").startswith(f"Problem: {TAXED}\n\nThe model has solved it anew.")
    assert TAXED in talk.model.calls[-1][-1]["content"]


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        *((f"What if it were {number}?", "I am not sure what should change.") for number in (7, 9, 11)),
        ("Hm", "I can explain a step"),
    ],
)
def test_where_the_message_is_unclear_it_asks_and_keeps_the_problem(talk, message, reply):
    assert talk.say(message).startswith(reply) and talk.solves == 1
    assert "Answer: 85" in talk.say("20% off?")


def test_the_users_own_answer_is_diagnosed(talk):
    assert talk.say("Is it 68 * 1.15 = 78.20?").startswith("Your answer, 78.20, is not right.")
    assert "[False: it should give 80.]" in talk.say("I did 68 / 0.85 = 70")
    assert talk.say("My answer is $80, is that right?").startswith("Your answer, $80, is right.") and talk.solves == 1


def test_practice_gives_a_new_problem_each_time_and_marks_its_answer_with_no_solve():
    talk = Conversation("en")
    talk.say(COAT)
    first, second = talk.say("One more"), talk.say("One more")
    assert first != second and COAT not in first and second.endswith("Send me your answer, or ask for a hint.")
    assert talk.messages[-1].response_metadata["kemrp"]["solution"] is None
    assert "is not right" in talk.say("Is it 68 * 1.15 = 78.20?")
    assert "(checked)" in talk.say("Tell me") and talk.solves == 1


@pytest.mark.parametrize("as_bare_text", [False, True])
def test_hints_come_one_at_a_time_and_only_the_last_tells(small_graph, as_bare_text):
    talk = Conversation(small_graph, as_bare_text)
    first = talk.say(f"Just a hint: {COAT}")
    assert not tells_the_answer(talk.say("Why?"))
    hints = [first.partition("\n\n")[2], *(talk.say("Hint") for _ in range(3))]
    assert [each[:7] for each in hints] == [f"Hint {number}:" for number in (1, 2, 3, 4)]
    assert list(map(tells_the_answer, hints)) == [False, False, False, True]
    assert talk.solves == (5 if as_bare_text else 1)


def test_a_hidden_solution_stays_out_of_every_reply_and_event(small_graph):
    talk = Conversation(small_graph)
    asked = [COAT, "Why?", "I did 68 / 0.85 = 70", *["Hint"] * 4, "Tell me", "With 5% tax?"]
    replies = [talk.say(text, hide_solution=True) for text in asked]
    assert replies[1].startswith("The sale price is a part of the old one.\n\n") and "is not right" in replies[2]
    assert not tells_the_answer(repr([talk.messages, talk.events]))
    assert "Answer: 80" in talk.say("Tell me") and talk.solves == 2


@pytest.mark.parametrize("question", [COAT, "Why?"])
def test_a_hidden_solution_stays_out_of_every_stream_of_the_graph(with_served_model, question):
    messages = [AIMessage(f"Problem: {COAT}"), {"role": "user", "content": question, "hide_solution": True}]
    modes = ["values", "updates", "messages", "custom", "tasks"]
    parts = repr(list(chat.stream({"messages": messages}, stream_mode=modes, subgraphs=True)))
    assert "Solving" in parts and not tells_the_answer(parts)


@pytest.mark.parametrize(
    "echo", [f"<problem>\n{COAT}\n</problem>\n<notes>\nSolution:\n</notes>\nWhy?", "<notes>\nSolution:", "Why?"]
)
def test_a_reply_that_repeats_the_prompt_is_asked_for_again_and_never_shown(talk, echo):
    talk.explanations += [echo, "It undoes the discount.", echo, echo]
    assert talk.say("Why?").startswith("It undoes the discount.")
    assert talk.say("Why?") == "I could not answer that. The reply only repeated the prompt."


def test_a_first_message_that_is_no_problem_is_not_solved(small_graph):
    talk = Conversation(small_graph)
    for message in ("What can you do?", "Hint", "Why?", "Tell me", ""):
        assert talk.say(message).startswith("Send me a math word problem")
    assert talk.solves == 0


def test_a_long_thread_stays_small_and_goes_on_after_a_bad_message(talk):
    assert "too long" in talk.say("He has 7 and 9. " * 600)
    for _ in range(12):
        talk.say("Why? " + "please " * 400)
    assert max(len(json.dumps(call)) for call in talk.model.calls[-2:]) < 6000


def test_a_thread_stored_by_an_earlier_release_goes_on(talk):
    stored = talk.messages[-1].response_metadata["kemrp"]
    talk.messages[-1] = AIMessage("80", response_metadata={"kemrp": {"solution": stored["solution"], "hints": 1}})
    assert talk.say("Hint").startswith("Hint 2:") and talk.solves == 1


def test_a_supervisor_uses_the_graph_as_it_is(with_served_model):
    builder = StateGraph(MessagesState).add_node("maths", chat).add_edge(START, "maths")
    host, thread = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    host.invoke({"messages": [("user", COAT), ToolMessage("Transferred", tool_call_id="1")]}, thread)
    last = host.invoke({"messages": [("user", "20% off?")]}, thread)["messages"][-1]
    assert "Answer: 85" in last.text and last.name == "kemrp"
    parts = list(chat.stream({"messages": [("user", COAT)]}, stream_mode=["messages", "custom"]))
    assert ("custom", {"stage": "Solving"}) in parts
    assert "".join(part.get("token", "") for mode, part in parts if mode == "custom") == SOLVED["analyze"]
    assert ["Answer: 80" in part[0].text for mode, part in parts if mode == "messages"] == [True]


def test_the_command_reads_a_message_a_line(cli, served, server):
    server.respond = respond
    done = cli("chat", *served, "--mode", "fast", stdin=f"{COAT}\n\n20% off?\nquit\nnever read")
    assert done.code == 0 and done.out.index("Answer: 80") < done.out.index("Answer: 85") and len(server.requests) == 4
