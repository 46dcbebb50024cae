"""Hints in the problem's own words: what to find, the idea, the first step set up, and only then the answer."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from kemrp.core.language import Language
from kemrp.core.messages import translate, translator
from kemrp.core.solution import Solution
from kemrp.maths.answers.hiding import without_answer
from kemrp.maths.answers.wording import content
from kemrp.maths.expression import Operation, bare, is_operation
from kemrp.maths.reading.chains import Chain, Passage, read_passage
from kemrp.maths.reading.question import Question, numbers_written, read_question, stems
from kemrp.maths.reasons import sentences
from kemrp.maths.working.solution import read_solution
from kemrp.maths.writing import written

HINTS_BEFORE_THE_ANSWER = 3
_SENTENCE_ENDS = (".", "?", "!", ";", "\n")
_LONGEST_QUOTE = 200
_FEWEST_SHARED_WORDS = 2
"""A sentence of the solution with fewer of the problem's words is a filler, such as `Let us solve this`."""


class Hint(NamedTuple):
    kind: Literal["question", "rule", "step", "answer"]
    text: str


def hints_for(solution: Solution, language: Language | None = None) -> list[Hint]:
    """Always these four, so that asking for three never gives the answer."""
    question, language = read_question(solution.problem), language or solution.language
    return [
        Hint("question", _what_to_find(question, language)),
        Hint("rule", _idea(solution, question, language)),
        Hint("step", _first_step(solution, question, language)),
        Hint("answer", solution.answer),
    ]


def hints_text(solution: Solution, count: int) -> str:
    """The first `count` hints, a line each."""
    return "\n".join(hint_lines(solution, solution.language)[:count])


def hint_lines(solution: Solution, language: Language) -> list[str]:
    _ = translator(language)
    texts = (
        _("The answer is {answer}.", answer=hint.text) if hint.kind == "answer" else hint.text
        for hint in hints_for(solution, language)
    )
    return [_("Hint {number}: {text}", number=number, text=text) for number, text in enumerate(texts, 1)]


def _what_to_find(question: Question, language: Language) -> str:
    asked = [text for end, text in _sentences(question.passage) if question.ask and end > question.ask[0].start]
    if not asked or len(quote := sentences(question.language, *asked)) > _LONGEST_QUOTE:
        return translate("What are you given, and what must you find?", language)
    return translate(
        "You must find this: “{question}” Say what each number tells you about it.", language, question=quote
    )


def _idea(solution: Solution, question: Question, language: Language) -> str:
    """The concept's rule, and how the solution or the story puts it. A concept's name alone would teach nothing."""
    _ = translator(language)
    rule = next(filter(None, map(solution.rules.get, (*solution.shown, *solution.key_concepts))), "")
    rule = without_answer(rule, solution.answer, question)
    rule = rule or _("Say in words how the quantities are related, and choose the operation that fits.")
    if plan := next(_plans(solution, question), ""):
        return sentences(language, rule, _("Here: {plan}", plan=plan))
    facts = [text for _end, text in _sentences(question.passage) if numbers_written(text)]
    if facts and len(quote := sentences(question.language, *facts)) <= _LONGEST_QUOTE:
        return sentences(language, rule, _("Apply that to: “{facts}”", facts=quote))
    return rule


def _plans(solution: Solution, question: Question) -> Iterator[str]:
    """The sentences before the first calculation that say what to do, and are no mere copy of the problem."""
    passage = read_solution([step.text for step in solution.steps], question).passage
    calculating = next((chain.sides[0].span[0] for chain in passage.chains if chain.signs), 0)
    for end, text in _sentences(passage):
        words = content(stems(read_passage(text).tokens))
        shared = words & content(question.words)
        is_a_plan = _FEWEST_SHARED_WORDS <= len(shared) < len(words) - 1 and len(text) <= _LONGEST_QUOTE
        if end <= calculating and is_a_plan and _tells_nothing(text, solution, question):
            yield text.rstrip(":：")


def _first_step(solution: Solution, question: Question, language: Language) -> str:
    for passage, chain, set_up in _set_ups(solution, question):
        if set_up != without_answer(set_up, solution.answer, question):
            continue
        start = chain.sides[0].span[0]
        sentence_start = max((end for end, _ in _sentences(passage) if end <= start), default=0)
        lead = passage.text[sentence_start:start].strip()
        is_prose = content(stems(read_passage(lead).tokens)) & content(question.words) and "\\" not in lead
        if is_prose and _tells_nothing(lead, solution, question):
            return sentences(solution.language, lead.rstrip("$"), set_up)
        return translate("Begin with {step}", language, step=set_up)
    return translate("Begin with the quantity that you can work out directly from what is given.", language)


def _set_ups(solution: Solution, question: Question) -> Iterator[tuple[Passage, Chain, str]]:
    """The first calculation without its result, from the steps and then from the equations."""
    for lines in ([step.text for step in solution.steps], solution.equations):
        passage = read_solution(lines, question).passage
        for chain in passage.chains:
            sums = [
                node
                for side in chain.sides
                if isinstance(node := bare(side.expression), Operation) and not is_operation(node, "neg")
            ]
            if not sums or not (chain.signs or lines is solution.equations):
                continue
            if sums[0].value is not None:  # As a fraction, a division would be its own result.
                yield passage, chain, f"{written(Operation(sums[0].operator, sums[0].operands), for_people=True)} = ?"
            elif chain.signs:
                sides = (written(side.expression, for_people=True) for side in chain.sides[:2])
                yield passage, chain, f" {chain.signs[0]} ".join(sides)
            break


def _sentences(passage: Passage) -> list[tuple[int, str]]:
    """Each with the place where it ends."""
    ends = [token.end for token in passage.tokens if token.text in _SENTENCE_ENDS]
    spans = pairwise([0, *ends, len(passage.text)])
    return [(end, text) for start, end in spans if (text := passage.text[start:end].strip())]


def _tells_nothing(text: str, solution: Solution, question: Question) -> bool:
    """Whether it holds neither the answer nor any number that had to be worked out."""
    return numbers_written(text) <= question.numbers and text == without_answer(text, solution.answer, question)
