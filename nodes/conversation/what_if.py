"""The same problem with other numbers, solved from its checked equations with no model."""

import re

from kemrp.core.solution import Solution
from kemrp.maths.answers.choices import options_in
from kemrp.maths.answers.wording import content
from kemrp.maths.lexer.lex import lex
from kemrp.maths.lexer.measures import unit_at
from kemrp.maths.limits import EquationError
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.question import read_question
from kemrp.maths.restating import IN_TEXT, Numbers, changeable, value_in, with_numbers
from kemrp.maths.values import decimal
from kemrp.maths.working.equations import solve_equations
from kemrp.maths.writing import with_values

_OWN_QUESTION = re.compile(r"\b(?:how|which|who|when)\b|(?<!^)(?<!and )\bwhat\b|多少|几", re.IGNORECASE)
_FRAME = re.compile(
    r"\b(?:what|if|but|now|suppose|instead|did|does|off|percent)\b"
    r"|那么?|如果|假如|假设|要是|若|改[成为]|换成|呢|把",
    re.I,
)
_CONTEXT = 30


def content_words(text: str) -> frozenset[str]:
    return content(read_question(text).words)


def changed_numbers(problem: str, question: str) -> Numbers:
    """Empty unless it is plain which number each new one replaces, and nothing else is asked."""
    olds, news = list(IN_TEXT.finditer(problem)), list(IN_TEXT.finditer(question))
    given = [value_in(each[0]) for each in olds]
    if _OWN_QUESTION.search(question):
        return {}
    if len(news) == 2 and (said := re.search(r"instead of|rather than|\bnot\b|而不是|(改[成为]|换成)", question)):
        before, after = (value_in(each[0]) for each in news[:: 1 if said[1] else -1])
        return {before: after} if given.count(before) == 1 else {}
    if re.search(r"\b(?:more|less|fewer|extra|another|also|further|by)\b|[多少再又加减]", question):
        return {}  # `5 more` is a change, and no new value.
    if content_words(_FRAME.sub(" ", question)) - content_words(problem):
        return {}  # A word that the problem lacks, such as `tax`, may bring a new quantity.
    numbers: Numbers = {}
    for new in news:
        kind, noun = _kind(question, new), _word_after(question, new)
        alike = [each for each in olds if (_kind(problem, each) == kind if kind else _kind(problem, each) != "%")]
        alike = [each for each in alike if kind or noun <= _word_after(problem, each)]
        shared = [len(_words_at(problem, each) & content_words(question)) for each in alike]
        if (
            shared.count(max(shared, default=0)) != 1
            or given.count(value := value_in(alike[shared.index(max(shared))][0])) > 1
        ):
            return {}
        numbers[value] = value_in(new[0])
    return numbers if len(numbers) == len(news) else {}


def _kind(text: str, number: re.Match[str]) -> object:
    before, after = text[: number.start()], text[number.end() :]
    if re.match(r" ?(?:%|per ?cent)", after):
        return "%"
    return before[-1] if before.endswith(tuple("$£€¥￥")) else unit_at(lex(after).tokens, 0)[0]


def _words_at(problem: str, number: re.Match[str]) -> frozenset[str]:
    """Those of its own clause."""
    before = re.split(r"[\d.,，。；;]", problem[max(0, number.start() - _CONTEXT) : number.start()])[-1]
    return content_words(before) | _word_after(problem, number)


def _word_after(text: str, number: re.Match[str]) -> frozenset[str]:
    after = re.match(r"%?(?: ?[A-Za-z]+|[\u3400-\u9fff]{0,2})", _FRAME.sub("", text[number.end() :]))
    return content_words(after[0] if after else "")


def restated(problem: str, numbers: Numbers) -> str:
    return IN_TEXT.sub(
        lambda found: decimal(numbers[old]) if (old := value_in(found[0])) in numbers else found[0], problem
    )


def solved_again(solution: Solution, numbers: Numbers) -> Solution | None:
    """None unless the equations were checked, and show plainly where each of the numbers stands."""
    forms = changeable(solution.problem, solution.equations)
    stated = [each.expression for each in read_answer(solution.answer, read_question(solution.problem)).parts]
    if solution.status == "unchecked" or options_in(solution.problem) or not numbers.keys() <= forms.keys():
        return None
    equations = with_numbers(solution.equations, forms, numbers)
    try:
        values = solve_equations(equations)
    except EquationError:
        return None
    if len(values) != len(stated):
        return None
    answer = with_values(solution.answer, stated, values)
    changes = {"problem": restated(solution.problem, numbers), "answer": answer, "stated_answer": answer}
    working = {"equations": equations, "analyze": "\n".join(equations), "steps": [], "status": "checked"}
    return solution.model_copy(update=changes | working | {"confidence": None, "status_reason": ""})
