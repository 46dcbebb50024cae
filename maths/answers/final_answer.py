"""The final answer of a step-by-step reply or of a pupil's working, as text."""

from collections.abc import Sequence
from itertools import pairwise

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.choices import letters_named
from kemrp.maths.answers.pairing import likeliest, without_givens
from kemrp.maths.expression import Span
from kemrp.maths.lexer.layout import answer_field, own_reply, with_answer_mark
from kemrp.maths.limits import ANSWER_CHARACTERS
from kemrp.maths.reading.answer import Answer, answer_in
from kemrp.maths.reading.chains import Passage, read_passage
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question, read_question

_TAIL_CHARACTERS, _BETWEEN_BOXES, _LONGEST_PHRASE = 20_000, 80, 80
_MOST_BOXES = 20
_AFTER_THE_WORD_ANSWER = ("is", "are", "would", "will", "be", ":", "=", "是", "为", "-")
_ASKS_FOR_SEVERAL = "what are|what were|each|both|and|respectively|numbers|values|all|solve|各|分别|和|与|解方程"


def final_answer(reply: str, problem: str = "") -> str:
    """The boxed answer, else the announced one, else the value in the conclusion.

    >>> final_answer("3 * 4 = 12. So 3 boxes hold 12 eggs.", problem="How many eggs are in 3 boxes of 4?")
    '12'
    """
    question, text = read_question(problem), own_reply(reply)[-_TAIL_CHARACTERS:]
    return answer_field(text) or concluded(
        read_passage(with_answer_mark(text), question.variables, question.asks), question
    )


def concluded(passage: Passage, question: Question) -> str:
    answer, text = answer_in(passage, question), passage.text
    boxes = [box for box in passage.boxes if text[slice(*box)].strip()]
    if boxes and not (answer.is_announced and answer.parts and answer.span[0] > boxes[-1][1]):
        return _last_boxes(boxes[-_MOST_BOXES:], passage)
    phrase = _phrase(answer)
    if not answer.parts or (letters_named(phrase) and (question.options or len(answer.parts) < 2)):
        return phrase[:ANSWER_CHARACTERS]
    parts = _meant(answer, passage, question)
    has_only_these = len(parts) == len(answer.parts) and not any(part.earlier for part in parts)
    has_labels = len(parts) > 1 and any(part.words - words.FILLERS - {part.name} for part in parts)
    needs_its_words = (
        answer.is_announced or answer.order or answer.unread or (has_labels and len(phrase) < _LONGEST_PHRASE)
    )
    return phrase if has_only_these and needs_its_words else ", ".join(_balanced(text, part.span) for part in parts)


def _meant(answer: Answer, passage: Passage, question: Question) -> list[Part]:
    """Of the values in a conclusion, those that answer the question."""
    if answer.is_announced and not any(part.words - words.FILLERS or part.earlier for part in answer.parts):
        return list(answer.parts)
    results = {chain.sides[-1].value for chain in passage.chains if chain.signs}
    in_bold = [part for part in answer.parts if any(start <= part.span[0] < end for start, end in passage.bold)]
    parts = without_givens(in_bold or answer.parts, question)
    calculated = [part for part in parts if part.expression.value in results]
    parts = [part for part in parts if part in calculated or part.expression.value not in question.numbers] or parts
    parts = [part for part in parts if part in calculated or not part.is_incidental] or parts
    if not question.text:  # Nothing says how many values are asked for, but the working shows which were found.
        parts = calculated or parts
    asks_for_several = question.ask_wording.has(_ASKS_FOR_SEVERAL) or not question.text
    if asks_for_several and not answer.is_hedged and (not parts[-1].earlier or any(part.words for part in parts)):
        stated = {part.expression.value for part in parts if not part.earlier}
        return [part for part in parts if not (part.earlier and part.expression.value in stated)]
    parts = likeliest(parts, 1, question)
    is_solved = all(part.name for part in parts) and not answer.is_hedged
    return parts[-1:] if is_solved or parts[-1].earlier else parts


def _phrase(answer: Answer) -> str:
    """The conclusion's own words, without the `is` or the colon after `answer`."""
    (start, end), text = answer.span, answer.text
    for token in answer.tokens if answer.is_announced else ():
        if token.start == start and token.text in _AFTER_THE_WORD_ANSWER:
            start = len(text) - len(text[token.end :].lstrip(" *"))
    lines = _balanced(text, (start, end)).replace("**", "").strip(" *").splitlines()
    return "; ".join(line.removeprefix("- ") for line in lines)


def _balanced(text: str, span: Span) -> str:
    """The stretch of text, with the brackets and braces that it opens or closes."""
    start, end = span
    for opening, closing in ("{}", "()", "（）"):
        while (
            text.count(opening, start, end) > text.count(closing, start, end)
            and (place := text.find(closing, end, end + 20)) >= 0
        ):
            end = place + 1
        while (
            text.count(opening, start, end) < text.count(closing, start, end)
            and (place := text.rfind(opening, max(0, start - 20), start)) >= 0
        ):
            start = place
    return text[start:end].strip()


def _last_boxes(boxes: Sequence[Span], passage: Passage) -> str:
    """Boxes with only a few words between them are the parts of one answer."""
    texts = [passage.text[slice(*boxes[-1])].strip()]
    for later, earlier in pairwise(reversed(boxes)):
        between = {token.text for token in passage.tokens if earlier[1] <= token.start < later[0]}
        is_apart = later[0] - earlier[1] > _BETWEEN_BOXES or "\n\n" in passage.text[earlier[1] : later[0]]
        if is_apart or between & {".", "no", *words.TAKES_BACK, *words.ANNOUNCES}:
            break
        text = passage.text[slice(*earlier)].strip()
        if letters_named(text) or letters_named(texts[-1]):
            return texts[-1] if letters_named(texts[-1]) else text
        if text != texts[0] or between & {"and", "=", "和"} or between == {","}:  # Or the same box is said again.
            texts.insert(0, text)
    return ", ".join(texts)
