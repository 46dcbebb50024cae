"""The `chat` graph, and `kemrp chat`."""

import json
from fractions import Fraction

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from kemrp import Solver
from kemrp.graph import chat
from kemrp.graph.chatting import converse
from kemrp.nodes import resources
from kemrp.nodes.conversation.thread import intent_of
from kemrp.nodes.conversation.what_if import changed_numbers
from tests.servers import model_variables
from tests.support import HashEmbedder, ScriptedModel

COAT = "A coat costs $68 after a 15% discount. What was the original price?"
SOLVED = {"analyze": "1 - 0.15 = 0.85\n68 / 0.85 = 80", "equations": ["answer = 68 / (1 - 0.15)"], "answer": "80"}


def respond(messages):
    return (
        "It is 85% of the price, and 80 * 0.85 = 66."
        if "pupil's question" in messages[0]["content"]
        else json.dumps(SOLVED)
    )


class Conversation:
    def __init__(self, small_graph, as_bare_text=False):
        self.model, self.messages, self._as_bare_text = ScriptedModel(respond=respond), [], as_bare_text
        self._toolkit = Solver(self.model, embedder=HashEmbedder(), kg=small_graph, mode="fast")._toolkit()

    def say(self, text):
        self.messages.append(HumanMessage(text))
        reply = converse(self.messages, self._toolkit, lambda _: None)
        self.messages.append(AIMessage(reply.text) if self._as_bare_text else reply)
        return reply.text


def test_a_follow_up_keeps_its_problem_and_every_calculation_is_checked(small_graph):
    talk = Conversation(small_graph)
    assert "Answer: 80 (checked)" in talk.say(COAT)
    assert "80 * 0.85 = 66. [The check finds this false: it should give 68.]" in talk.say("Why divide by 0.85?")
    assert "68 / 0.85 = 80" in talk.model.calls[-1][-1]["content"]
    changed = talk.say("What if the discount were 20%?")
    assert "after a 20% discount" in changed and "Answer: 85 (checked)" in changed
    assert "Answer: 125 (checked)" in talk.say("And if it cost $100?")
    assert len(talk.model.calls) == 2


@pytest.mark.parametrize("as_bare_text", [False, True])
def test_hints_come_one_at_a_time_and_only_the_last_tells(small_graph, as_bare_text):
    talk = Conversation(small_graph, as_bare_text)
    hints = [talk.say(text) for text in (f"Just a hint: {COAT}", "Just a hint", "another", "hint please")]
    assert [each[:7] for each in hints] == [f"Hint {number}:" for number in (1, 2, 3, 4)]
    assert ["80" in each for each in hints] == [False, False, False, True]


def test_a_change_that_is_not_plain_goes_to_the_model_and_says_so(small_graph):
    talk = Conversation(small_graph)
    talk.say(COAT)
    assert "the model solved it anew" in talk.say("What if there were 5% tax and 3 coats?")
    assert "5% tax" in talk.model.calls[-1][-1]["content"]


def test_a_long_thread_stays_small_and_goes_on_after_a_bad_message(small_graph):
    talk = Conversation(small_graph)
    talk.say(COAT)
    assert "too long" in talk.say("He has 7 and 9. " * 600)
    for _ in range(12):
        talk.say("Why? " + "please " * 400)
    assert len(json.dumps(talk.model.calls[-1])) < 6000


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("If 5 pens cost $20, what do 7 pens cost?", "solve"),
        ("如果每小时行60千米，3小时行多少千米？", "solve"),
        ("I have 3 apples and buy 4 more. How many do I have?", "solve"),
        ("How many are 12 dozen and 7?", "solve"),
        ("如果降价20%呢？", "what_if"),
        ("Where does 0.85 come from?", "explain"),
        ("Why not 68 * 1.15?", "explain"),
        ("为什么用除法？", "explain"),
        ("给我一个提示", "hint"),
        ("thanks!", "invite"),
    ],
)
def test_what_a_message_asks_for(text, intent):
    assert intent_of(text, COAT, SOLVED["analyze"]) == intent


@pytest.mark.parametrize(
    ("problem", "question", "numbers"),
    [
        ("Al has 9 pens and 4 cups.", "What if he had 7 cups?", {4: 7}),
        ("Al has 9 pens and 4 cups.", "What if it were 7 instead of 9?", {9: 7}),
        ("甲每小时行60千米，行了3小时。", "把3改成5呢", {3: 5}),
        ("Al has 9 pens and 4 cups.", "What if it were 7?", {}),
        ("Al has 9 pens and 4 cups.", "What if he had 7 more cups?", {}),
        (COAT, "What if there were a 5% tax?", {}),
        (COAT, "What if he bought 3 coats?", {}),
        (COAT, "What if it were 20% off, how much is saved?", {}),
    ],
)
def test_a_number_is_changed_only_where_it_is_plain_which(problem, question, numbers):
    assert changed_numbers(problem, question) == {Fraction(old): new for old, new in numbers.items()}


def test_a_supervisor_uses_the_graph_as_it_is(server, monkeypatch):
    server.respond = respond
    monkeypatch.setattr(resources, "HubEmbedder", lambda _: HashEmbedder())
    for name, value in (model_variables(server) | {"KEMRP_MODE": "fast"}).items():
        monkeypatch.setenv(name, value)
    builder = StateGraph(MessagesState).add_node("maths", chat).add_edge(START, "maths")
    host, thread = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    host.invoke({"messages": [("user", COAT), ToolMessage("Transferred", tool_call_id="1")]}, thread)
    last = host.invoke({"messages": [("user", "What if the discount were 20%?")]}, thread)["messages"][-1]
    assert "Answer: 85" in last.text and last.name == "kemrp" and len(server.requests) == 1
    parts = list(chat.stream({"messages": [("user", COAT)]}, stream_mode=["messages", "custom"]))
    assert ("custom", {"stage": "Solving"}) in parts
    assert ["Answer: 80" in part[0].text for mode, part in parts if mode == "messages"] == [True]


def test_the_command_reads_a_message_a_line(cli, served, server):
    server.respond = respond
    done = cli("chat", *served, "--mode", "fast", stdin=f"{COAT}\n\nWhat if the discount were 20%?\nquit\nnever read")
    assert done.code == 0 and done.out.index("Answer: 80") < done.out.index("Answer: 85") and len(server.requests) == 1
