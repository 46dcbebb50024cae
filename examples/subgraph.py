"""KEMRP as one node of a larger graph, which marks a pupil's answer.

python examples/subgraph.py
"""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from kemrp.graph import graph

PROBLEM = "Two pipes working together fill a tank. One fills it in 6 hours and the other in 12. How long do they take?"


class Homework(TypedDict, total=False):
    problem: str  # KEMRP reads this key,
    answer: str  # and fills in those of a Solution's fields that the host declares.
    shown: list[str]
    pupils_answer: str
    comment: str


def mark(state: Homework) -> Homework:
    if state["pupils_answer"] == state["answer"]:
        return {"comment": "Right."}
    return {"comment": f"I get {state['answer']}. Look again at: {', '.join(state['shown']) or 'the question'}."}


builder = StateGraph(Homework).add_sequence([("solve", graph), mark]).add_edge(START, "solve")
marker = builder.compile(checkpointer=InMemorySaver())

marked = marker.invoke({"problem": PROBLEM, "pupils_answer": "9"}, {"configurable": {"thread_id": "homework"}})
print(marked["comment"])
