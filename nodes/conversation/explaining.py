"""The model's reply to a question. Its calculations are checked, and a hidden answer is kept out of it."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from langchain_core.messages import AnyMessage

from kemrp.core.errors import ReplyError
from kemrp.core.solution import Solution, marked_step
from kemrp.maths.answers.hiding import without_answer
from kemrp.maths.hints import HINTS_BEFORE_THE_ANSWER, hint_lines
from kemrp.maths.reading.question import numbers_written, read_question
from kemrp.maths.working.solution import read_solution
from kemrp.nodes.conversation.thread import Turn
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.conversation import FOLLOW_UP
from kemrp.prompts.reply_parsing import read_text

# These keep a prompt within a small model's context, however long the thread is.
_EARLIER_TURNS = 3
_LONGEST_TURN = 500
_LONGEST_QUESTION = 2000
_LONGEST_STEPS = 3000
_REPLY_TOKENS = 300


def explanation(turn: Turn, solution: Solution, messages: Sequence[AnyMessage], toolkit: Toolkit) -> str:
    """While the solution is hidden, the model does not see it, and the explanation may come out empty."""
    given = turn.topic.hints if turn.topic else 0
    # On the page, hints are also opened beside the chat.
    hints = hint_lines(solution, turn.language)[: HINTS_BEFORE_THE_ANSWER if turn.must_hide else given]
    values = {
        "problem": solution.problem,
        "steps": "" if turn.hides else solution.working(turn.language)[:_LONGEST_STEPS],
        "answer": "" if turn.hides else solution.answer,
        "rules": [(name, solution.rules[name]) for name in solution.key_concepts if name in solution.rules],
        "hints": hints,
        "earlier": _earlier_turns(messages, solution.problem),
        "question": turn.text[:_LONGEST_QUESTION],
    }
    try:
        text = _answer(turn, values | {"again": False}, toolkit)
    except ReplyError:
        text = _answer(turn, values | {"again": True}, toolkit)
    steps = read_solution(text, read_question(solution.problem)).steps()
    lines = [marked_step(step, turn.language) for step in steps]
    if turn.hides:
        return "\n".join(takewhile(lambda line: not _may_reveal_answer(line, solution, hints), lines))
    return "\n".join(lines) if any(step.verdict == "wrong" for step in steps) else text


def _answer(turn: Turn, values: dict[str, object], toolkit: Toolkit) -> str:
    question = FOLLOW_UP.question(turn.language, (), **values)
    written = toolkit.sample(question, max_tokens=min(_REPLY_TOKENS, toolkit.options.max_tokens))
    text = read_text(written.text)
    prompt = " ".join(word for message in question.messages for word in message.text.split())
    if "<problem>" in text or "<notes>" in text or (turn.text in text and " ".join(text.split()) in prompt):
        raise ReplyError("The reply only repeated the prompt.", "empty")
    return f"{text}…" if written.cut_off else text


def _earlier_turns(messages: Sequence[AnyMessage], problem: str) -> list[list[str]]:
    pairs = (
        pair for pair in pairwise(messages[-4 * _EARLIER_TURNS :]) if [each.type for each in pair] == ["human", "ai"]
    )
    turns = [[str(each.text)[:_LONGEST_TURN] for each in pair] for pair in pairs if pair[0].text != problem]
    return turns[-_EARLIER_TURNS:]


def _may_reveal_answer(line: str, solution: Solution, hints: Sequence[str]) -> bool:
    """Any number that was worked out may be the answer, since the model may solve the problem better than we did."""
    question = read_question(solution.problem)
    known = question.numbers | question.implied | numbers_written("\n".join(hints))
    safe = known - numbers_written(solution.answer)
    return not numbers_written(line) <= safe or line != without_answer(line, solution.answer, question)
