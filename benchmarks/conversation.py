"""How often the chat takes a message the right way, and replies rightly. The model is that of `KEMRP_MODEL`.

    python -m benchmarks.conversation tests/cases/follow-ups.jsonl

A row has a `problem`, its stored `solution`, the next `message`, its `intent`, and perhaps the new `answer` or verdict.
A row with no answer is judged by where its message was sent, and its reply is not waited for.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from langchain_core.messages import HumanMessage

import kemrp
from kemrp.core.language import detect_language
from kemrp.core.messages import translate
from kemrp.core.solution import Solution
from kemrp.graph import chat
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.working.checking import check_solution
from kemrp.nodes.conversation.thread import NAME, Topic, problem_heading, reply

INTENTS = {"new": "new problem", "check": "my answer", "explain": "question"}
VERDICTS = {"right": "Your answer, {answer}, is right.", "wrong": "Your answer, {answer}, is not right."}


class Outcome(NamedTuple):
    intent: str
    is_right: bool
    hides_its_problem: bool = False
    reply: str = ""


def stored_solution(problem: str, working: str) -> Solution:
    answer = final_answer(working, problem)
    check = check_solution(problem, working, [], answer)
    found = {"status": check.status, "steps": check.steps, "equations": check.equations, "analyze": working}
    language = detect_language(problem)
    return Solution(problem=problem, language=language, mode="stored", answer=answer, stated_answer=answer, **found)


def outcome_of(row: dict[str, str]) -> Outcome:
    messages = []
    if problem := row.get("problem"):
        solution = stored_solution(problem, row["solution"]) if "solution" in row else None
        messages = reply("", Topic(problem=problem, solution=solution))["messages"]
    updates = chat.stream({"messages": [*messages, HumanMessage(row["message"])]}, stream_mode="updates")
    kind = (next(updates)["read_message"]["meaning"] or {"kind": "failed"})["kind"]
    intent = INTENTS.get(kind, kind)
    if intent != row["intent"] or "answer" not in row:
        return Outcome(intent, intent == row["intent"])
    ((response,),) = (update["messages"] for update in next(updates).values())
    if intent == "my answer":
        endings = (translate(VERDICTS[row["answer"]], each).partition("{answer}")[2] for each in ("en", "zh"))
        return Outcome(intent, any(ending in response.text for ending in endings), reply=response.text)
    topic = Topic.model_validate(response.response_metadata.get(NAME, {"problem": ""}))
    if not topic.solution or topic.problem == problem:
        return Outcome(intent, False, reply=response.text)
    is_right = kemrp.compare_answers(topic.solution.answer, row["answer"], topic.problem).verdict == "same"
    is_shown = response.text.startswith(tuple(problem_heading(topic.problem, each) for each in ("en", "zh")))
    return Outcome(intent, is_right, not is_shown, response.text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    for file in parser.parse_args().files:
        rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
        results = [(row, outcome_of(row)) for row in rows]
        for row, outcome in results:
            if not outcome.is_right:
                print(f"{row['message']} ({row['intent']}, {row.get('answer')}): {outcome.intent} {outcome.reply!r}")
        print(
            f"{file.name}: of {len(rows)}, {sum(each.intent == row['intent'] for row, each in results)} sent the right "
            f"way, {sum(each.is_right for _, each in results)} also right, "
            f"{sum(each.hides_its_problem for _, each in results)} solved without showing the problem"
        )


if __name__ == "__main__":
    main()
