"""Marks an answer. A mark is definite only if all of the answer was read, and every reading agrees."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.final_answer import concluded
from kemrp.maths.answers.pairing import as_several, fitting_readings, likeliest, pair_off
from kemrp.maths.answers.wording import bare_text, conflict, content, is_misspelt_number, same_words, unknown_word
from kemrp.maths.marking.closed_keys import mark_closed
from kemrp.maths.marking.doubts import has_a_rival, may_hold_the_key
from kemrp.maths.marking.several import mark_other_count, mark_several
from kemrp.maths.marking.values import ValueMarker, may_be_same
from kemrp.maths.reading.answer import Answer, answer_in, read_answer
from kemrp.maths.reading.chains import Passage
from kemrp.maths.reading.demands import Wording
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why, reason_for

_LONGEST_ANSWER, _QUOTED_CHARACTERS = 120, 40
_ONE_OF_MANY = "any|e g|eg|example|such as|accept|allow|vary|between|etc|不唯一|例如|如|即可|均可|合理"
_NO_ATTEMPT = "|".join(phrase.replace("'", " ") for phrase in words.NO_ATTEMPT)


def is_no_attempt(text: str, question: Question) -> bool:
    """Nothing, a few marks such as `?`, or words such as `idk`. 不会 is an answer to 会不会."""
    if not any(map(str.isalnum, text)):
        return set(text) <= set(" \t\n?？-—–_./\\…。!！~*🤷")
    if not Wording(text).has(_NO_ATTEMPT) or (text.strip("。 ") == "不会" and question.ask_wording.has("会")):
        return False
    answer = read_answer(text, question)  # The `one` of `I don't get this one at all` is no value.
    return all(part.quantity and part.quantity.is_spelled and part.words for part in (*answer.parts, *answer.others))


@dataclass(frozen=True, eq=False)
class Marker:
    asked: Question
    key: str
    exact_values: Set[Fraction] = frozenset()
    """Those that the question or the reference works out. A key that is one of them is not rounded."""
    known_words: Set[str] = frozenset()
    """Those of the reference."""

    @cached_property
    def _question(self) -> Question:
        """The key's letters are variables in an answer too."""
        parts = read_answer(self.key, self.asked).parts
        names = self.asked.variables.union(*(part.expression.names for part in parts))
        return self.asked if names == self.asked.variables else replace(self.asked, variables=names)

    @cached_property
    def _values(self) -> ValueMarker:
        return ValueMarker(self._question, self.exact_values)

    def mark(self, text: str) -> Reason:
        question = self._question
        if bare_text(text) == bare_text(self.key) != "" and not question.form:
            return Why.RIGHT()
        if isinstance(found := mark_closed(text, self.key, question), Reason):
            return self._if_enough(found)
        return self._mark(read_answer(text, question), read_answer(found, question))

    def mark_working(self, working: Passage) -> Reason:
        """With no answer beside it. Short working is tried in its other readings too, and prose in the usual one."""
        if len(working.text) < _LONGEST_ANSWER:
            return self.mark(working.text)
        if self._question.options:
            return self.mark(concluded(working, self._question))
        return self._mark(answer_in(working, self._question), read_answer(self.key, self._question))

    def _mark(self, answer: Answer, key: Answer) -> Reason:
        reasons = [self._mark_reading(*pair) for pair in fitting_readings(answer, key, self._question)]
        if len({each.verdict for each in reasons}) > 1:
            return Why.TWO_READINGS()
        is_open = reasons[0].verdict == "wrong" and Wording(self.key).has(_ONE_OF_MANY)
        return Why.KEY_NOT_UNDERSTOOD() if is_open else self._if_enough(reasons[0])

    def _if_enough(self, reason: Reason) -> Reason:
        return Why.NEEDS_READING() if reason.why is Why.RIGHT and "explained" in self._question.demand.wants else reason

    def _mark_reading(self, answer: Answer, key: Answer) -> Reason:
        if key.unread or answer.unread:
            return Why.KEY_NOT_UNDERSTOOD() if key.unread else Why.NOT_UNDERSTOOD(text=answer.unread)
        if not key.parts or key.remarks[:1] in (("yes",), ("no",)):  # In `No, he needs 5 more`, the 5 only explains.
            same = same_words(answer, key, self._question)
            is_at_odds = key.parts and answer.parts and not pair_off(answer.parts[-1:], key.parts, may_be_same)
            return reason_for(None if same and is_at_odds else same)
        if not answer.parts:
            return Why.NOT_UNDERSTOOD(text=(answer.text[slice(*answer.span)] or answer.text)[:_QUOTED_CHARACTERS])
        wanted = self._wanted(key)
        given = likeliest(as_several(answer.parts, len(wanted)), len(wanted), self._question, answer.is_hedged)
        wanted = as_several(wanted, len(given))
        if word := self._unknown_word(answer, key, given):
            return Why.NOT_UNDERSTOOD(text=word)
        if len(given) != len(wanted):
            reason = mark_other_count(given, wanted, answer, key, self._values)
        elif len(given) > 1:
            reason = mark_several(given, wanted, answer, key, self._values)
        else:
            reason = self._mark_one(given[0], wanted[0], answer, key)
        if reason.verdict == "wrong" and may_hold_the_key(answer, given, wanted, self._values):
            return Why.AMONG()
        return Why.AMONG() if reason.verdict == "right" and has_a_rival(answer, given, self._question) else reason

    def _wanted(self, key: Answer) -> Sequence[Part]:
        """A key may give one value in two ways, or be a sentence such as `120 pages in 8 minutes`."""
        if (
            key.is_hedged
            and key.parts[0].words.isdisjoint("xy")
            and len(one := likeliest(key.parts, 1, self._question)) == 1
        ):
            return one
        given = self._question.numbers
        return [part for part in key.parts if not (part.is_incidental and part.expression.value in given)] or key.parts

    def _unknown_word(self, answer: Answer, key: Answer, given: Sequence[Part]) -> str:
        """Working shows what its result is, so beside it only a word that changes numbers counts."""
        own = {*key.remarks, *(word for part in key.parts for word in (*part.words, *part.nouns))}
        found = [*(word for part in given for word in sorted({*part.words, *part.nouns})), *answer.remarks]
        beside = (
            word for part in answer.parts if part not in given and not part.earlier for word in sorted(part.words)
        )
        found += [word for word in beside if word in words.CHANGES_A_NUMBER or is_misspelt_number(word)]
        found = [word for word in found if word not in own]
        results = {part.expression.value for part in (*answer.parts, *answer.others) if part.earlier}
        is_solved = any(part.kind == "equation" for part in answer.others)
        if all(part.expression.value in results or (is_solved and part.name) for part in given):
            found = [word for word in found if word in words.CHANGES_A_NUMBER - words.OPERATORS.keys()]
        initials = {word[0] for word in own} if len(given) > 1 else set()
        letters = {part.name for part in given}
        known = {*self._question.words, *self.known_words, *own, *initials, *letters, *"abcdefgxyz"}
        return unknown_word(found, known, self._question)

    def _mark_one(self, part: Part, right: Part, answer: Answer, key: Answer) -> Reason:
        """The words around a right value may still say something else."""
        if (reason := self._values.mark(part, right)).why is not Why.RIGHT:
            return reason
        stated, meant = {*part.words, *answer.remarks}, {*right.words, *key.remarks}
        ours, theirs, asked = content(stated), content(meant), set(self._question.asked_words)
        if conflict(ours, theirs):
            return Why.WRONG()
        unsaid = (theirs - ours - set("abcde")) & words.CHOICES.keys()
        lacks_a_choice = any(word not in asked or conflict({word}, asked - {word}) for word in unsaid)
        our_names, their_names = (each.intersection(self._question.names) for each in (ours, theirs))
        is_anothers = our_names and their_names and our_names != their_names
        counts_things = "倍" in meant - stated and stated & words.COUNTERS
        return (
            Why.UNDECIDED()
            if lacks_a_choice or is_anothers or counts_things or conflict(ours - theirs, asked)
            else reason
        )
