"""The readers of outside text, on rows of one or two repeated pieces: what makes a pattern backtrack."""

import contextlib
import random
import signal

import pytest

import kemrp
from kemrp.core.errors import InputError
from kemrp.core.limits import WORKING_CHARACTERS
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.marking.marker import Marker
from kemrp.maths.reading.question import read_question
from kemrp.prompts.reply_parsing import json_objects

PIECES = [
    *" \t\n√(){}[].x=-$\\^!%一十万点又*_#:<\"'²|e&0π1",
    *("1,", "1.", "9 ", "1/", "1+", "x=", "^{", "1:", "(    ) ", "(a) ", '{"a":', "分之", "答案", "answer is "),
    *(r"\frac{", r"\boxed{", r"\text{", r"\sqrt", "one ", "hundred ", "or ", "km ", "sin "),
]
READERS = {
    "working": lambda text: kemrp.check("", text),
    "problem": lambda text: kemrp.check(text, "1 + 1 = 3", answer="3"),
    "equations": lambda text: kemrp.check("", equations=[f"answer = {text[:490]}"], answer=text[:100]),
    "answers": lambda text: kemrp.compare_answers(text[:300], text[1:300]),
    "mark": lambda text: Marker(read_question("How many of the 3 ___ are left?"), "2, 3").mark(text),
    "reply": lambda text: final_answer(f"The answer is {text}"),
    "json": lambda text: list(json_objects(text)),
}
# Far above any honest call. It turns a reader that never ends into a failure, and measures no speed.
HANGS_AFTER_SECONDS = 30


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
@pytest.mark.parametrize("reader", READERS)
def test_a_reader_ends_and_raises_nothing_unexpected(reader):
    generator = random.Random(reader)
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"It hangs on a row of {piece!r}."))
    try:
        for piece in [*PIECES, *("".join(generator.choices(PIECES, k=2)) for _ in range(40))]:
            signal.setitimer(signal.ITIMER_VIRTUAL, HANGS_AFTER_SECONDS)
            with contextlib.suppress(InputError):
                READERS[reader](f"1{(piece * WORKING_CHARACTERS)[: WORKING_CHARACTERS - 10]}2=3")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
