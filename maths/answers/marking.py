"""A pupil's answer against the key. A mark is definite only if all of the answer was read, and every reading agrees."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction

from kemrp.core.verdicts import Mark
from kemrp.maths import vocabulary as words
from kemrp.maths.answers.choices import letters_named, picked
from kemrp.maths.answers.final_answer import concluded
from kemrp.maths.answers.forms import form_fault
from kemrp.maths.answers.pairing import as_several, by_label, fitting_readings, labels_of, likeliest, pair_off
from kemrp.maths.answers.quantities import mark_quantity
from kemrp.maths.answers.sameness import is_exactly, same_part
from kemrp.maths.answers.wording import bare_text, conflict, content, same_words, unknown_word
from kemrp.maths.expression import Name, Relation
from kemrp.maths.reading.answer import Answer, Part, answer_in, read_answer
from kemrp.maths.reading.chains import Passage
from kemrp.maths.reading.demands import Wording
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.solver.equivalence import same_expression

_WRONG = {Why.WRONG, Why.WRONG_FORM, Why.UNCHANGED, Why.WRONG_UNIT, Why.WRONG_ORDER, Why.INCOMPLETE, Why.LUCKY}
_IN_ANY_ORDER = (
    "list|all|factors|multiples|which|solve|roots|solutions|two numbers|the numbers|what are they|哪些|哪几|所有"
    "|因数|倍数|解方程|两个数"
)
_LONGEST_ANSWER = 120
_NO_ATTEMPT = "|".join(phrase.replace("'", " ") for phrase in words.NO_ATTEMPT)


def verdict_of(reason: Reason) -> Mark:
    return "right" if reason.why is Why.RIGHT else "wrong" if reason.why in _WRONG else "unsure"


def is_no_attempt(text: str, question: Question) -> bool:
    """Nothing, a few marks such as `?`, or words such as `idk`. 不会 is an answer to 会不会."""
    if not any(map(str.isalnum, text)):
        return set(text) <= set(" \t\n?？-—–_./\\…。!！~*🤷")
    answer = read_answer(text, question)
    has_value = any(
        not (part.quantity and part.quantity.is_spelled and part.words) for part in (*answer.parts, *answer.others)
    )
    may_answer = text.strip("。 ") == "不会" and question.ask_wording.has("会")
    return not has_value and not may_answer and Wording(text).has(_NO_ATTEMPT)


@dataclass(frozen=True, eq=False)
class Marker:
    question: Question
    key: str
    exact_values: Set[Fraction] = frozenset()
    """Those that the question or the reference works out. A key that is one of them is not rounded."""
    known_words: Set[str] = frozenset()
    """Those of the reference."""

    def mark(self, text: str) -> Reason:
        if bare_text(text) == bare_text(self.key) and not self.question.form:
            return Why.RIGHT()
        options = self.question.options
        if options and (right := sorted(picked(self.key, options))):
            return self._mark_choice(text, right)
        return self._mark(read_answer(text, self.question), read_answer(self.key, self.question))

    def mark_working(self, working: Passage) -> Reason:
        """With no answer beside it. Short working is tried in its other readings too, and prose in the usual one."""
        if len(working.text) < _LONGEST_ANSWER or self.question.options:
            return self.mark(working.text if len(working.text) < _LONGEST_ANSWER else concluded(working, self.question))
        return self._mark(answer_in(working, self.question), read_answer(self.key, self.question))

    def _mark_choice(self, text: str, right: list[str]) -> Reason:
        options, answer = self.question.options, read_answer(text, self.question)
        if not (named := letters_named(text) & options.keys()):
            return self._mark(answer, read_answer(options[right[0]], self.question))
        option = read_answer(options[min(named)], self.question)
        is_at_odds = answer.parts and option.parts and not pair_off(option.parts, answer.parts, _is_same)
        is_taken_back = (
            not {"not", *words.TAKES_BACK}.isdisjoint(bare_text(text).split()) and "not" not in option.remarks
        )
        if is_at_odds or is_taken_back or (len(named) > 1 and named & set(right)):
            return Why.AMONG()
        return Why.RIGHT() if named <= set(right) else Why.WRONG()

    def _mark(self, answer: Answer, key: Answer) -> Reason:
        reasons = [self._mark_reading(*pair) for pair in fitting_readings(answer, key, self.question)]
        reason = reasons[0] if len(set(map(verdict_of, reasons))) == 1 else Why.TWO_READINGS()
        return Why.NEEDS_READING() if reason.why is Why.RIGHT and "explained" in self.question.demand.wants else reason

    def _mark_reading(self, answer: Answer, key: Answer) -> Reason:
        if _is_a_sign(key):
            return self._mark_sign(answer, key)
        if key.unread or answer.unread:
            return Why.KEY_NOT_UNDERSTOOD() if key.unread else Why.NOT_UNDERSTOOD(text=answer.unread)
        if not key.parts or _is_a_choice(key):
            same = same_words(answer, key, self.question)
            if same and key.parts and answer.parts and not pair_off(answer.parts[-1:], key.parts, _is_same):
                return Why.UNDECIDED()
            return Why.UNDECIDED() if same is None else Why.RIGHT() if same else Why.WRONG()
        if not answer.parts:
            return Why.NOT_UNDERSTOOD(text=answer.text[slice(*answer.span)][:40] or answer.text[:40])
        wanted = (
            likeliest(key.parts, 1, self.question)
            if key.is_hedged and not key.parts[0].words & set("xy")
            else key.parts
        )
        wanted = wanted if len(wanted) == 1 else _without_working(key.parts, self.question)
        given = likeliest(as_several(answer.parts, len(wanted)), len(wanted), self.question)
        wanted = as_several(wanted, len(given))
        if word := self._unknown_word(answer, key, given):
            return Why.NOT_UNDERSTOOD(text=word)
        if len(given) != len(wanted):
            return self._mark_other_count(given, wanted, answer)
        reason = (
            self._mark_one(given[0], wanted[0], answer, key)
            if len(given) == 1
            else self._mark_parts(given, wanted, answer, key)
        )
        passed_over = [part for part in answer.parts if part not in given and not part.is_incidental]
        if (
            reason.why is Why.WRONG
            and len(wanted) == 1
            and any(self._is_right(part, wanted[0]) for part in passed_over)
        ):
            return Why.AMONG()
        return reason

    def _unknown_word(self, answer: Answer, key: Answer, given: Sequence[Part]) -> str:
        """A calculation shows what its result is, so beside one only a word that changes numbers counts."""
        own = {*key.remarks, *(word for part in key.parts for word in (*part.words, *part.nouns))}
        known = {*self.question.words, *self.known_words, *own, *"abcdefgxyz"}
        known |= {word[0] for word in own} if len(given) > 1 else set()
        results = {part.expression.value for part in (*answer.parts, *answer.others) if part.earlier}
        found = [word for part in given for word in sorted({*part.words, *part.nouns}) if word not in own]
        found += [word for word in answer.remarks if word not in own]
        if all(part.expression.value in results for part in given):
            found = [word for word in found if word in words.CHANGES_A_NUMBER - words.OPERATORS.keys()]
        return unknown_word(found, known, self.question)

    def _mark_other_count(self, given: Sequence[Part], wanted: Sequence[Part], answer: Answer) -> Reason:
        def may_be_right(theirs: Part, ours: Part) -> bool:
            return verdict_of(self._mark_value(ours, theirs)) != "wrong"

        if len(given) > len(wanted):
            is_a_list = (
                len(wanted) > 1 and not answer.is_hedged and not any(part.words or part.earlier for part in given)
            )
            return Why.AMONG() if pair_off(wanted, given, may_be_right) and not is_a_list else Why.WRONG()
        if pair_off(wanted, [*answer.parts, *answer.others], may_be_right) or any(
            part.kind != wanted[0].kind for part in given
        ):
            return Why.AMONG()
        if not pair_off(given, wanted, lambda ours, theirs: may_be_right(theirs, ours)):
            return Why.WRONG()
        # The key may say more than was asked, as `4 buses, with 30 spare seats` does.
        is_asked = (
            len(wanted) > 2
            or self.question.ask_wording.has(f"{_IN_ANY_ORDER}|each|and|both|numbers|各|分别|和|还剩|a|b")
            or self.question.passage.text.count("?") + self.question.passage.text.count("？") > 1
        )
        return Why.INCOMPLETE() if is_asked else Why.AMONG()

    def _mark_one(self, part: Part, right: Part, answer: Answer, key: Answer) -> Reason:
        reason = self._mark_value(part, right)
        if reason.why is not Why.RIGHT:
            return reason
        ours, theirs = content({*part.words, *answer.remarks}), content({*right.words, *key.remarks})
        if conflict(ours, theirs):
            return Why.WRONG()
        asked = set(self.question.asked_words)
        lacks_a_choice = any(
            word in words.CHOICES and word not in ours and (word not in asked or conflict({word}, asked - {word}))
            for word in theirs - set("abcde")
        )
        names = set(self.question.names)
        is_anothers = ours & names and theirs & names and ours & names != theirs & names
        return Why.UNDECIDED() if lacks_a_choice or is_anothers or conflict(ours - theirs, asked) else reason

    def _mark_parts(self, given: Sequence[Part], wanted: Sequence[Part], answer: Answer, key: Answer) -> Reason:
        labelled = by_label(given, wanted)
        is_labelled = all(content(label) for label in labels_of(given))
        reasons = list(map(self._mark_value, labelled or given, wanted))
        worst = min(reasons, key=lambda reason: ("wrong", "unsure", "right").index(verdict_of(reason)))
        if worst.why is Why.RIGHT:
            values = [part.expression.value or Fraction(0) for part in given]
            if answer.order and not all(
                (sign == "<") == (a < b) for sign, a, b in zip(answer.order, values, values[1:], strict=False)
            ):
                return Why.OTHER_FORM()
            return Why.OTHER_ORDER() if is_labelled and not labelled and not self._are_in_order(given) else worst
        if labelled or not pair_off(given, wanted, self._is_right):
            is_open = not labelled and pair_off(
                given, wanted, lambda *pair: verdict_of(self._mark_value(*pair)) != "wrong"
            )
            return Why.OTHER_ORDER() if is_open and verdict_of(worst) == "wrong" else worst
        if "in order" in self.question.demand.wants or key.order or key.parts[0].kind in ("tuple", "remainder"):
            return Why.WRONG_ORDER()
        is_a_set = (
            not any(map(content, labels_of(wanted)))
            and not is_labelled
            and (key.is_hedged or self.question.ask_wording.has(_IN_ANY_ORDER))
        )
        return Why.RIGHT() if is_a_set else Why.OTHER_ORDER()

    def _are_in_order(self, given: Sequence[Part]) -> bool:
        """Whether their labels come in the order in which the question names them."""
        for named in (self.question.asked_words, self.question.words, list("abcdefgh"), list("xyz")):
            places = [
                min((named.index(word) for word in label - words.FILLERS | label & {"a"} if word in named), default=-1)
                for label in labels_of(given)
            ]
            if -1 not in places:
                return places == sorted(set(places))
        return False

    def _is_right(self, part: Part, right: Part) -> bool:
        return self._mark_value(part, right).why is Why.RIGHT

    def _mark_value(self, part: Part, right: Part) -> Reason:
        reason = self._mark_side(part, right)
        if reason.why is Why.RIGHT or not part.earlier:
            return reason
        # `10/3 = 3.33` gives the exact value first.
        earlier = (Part(side, side.span, part.words) for side in part.earlier[-1:])
        if any(self._mark_side(each, right).why is Why.RIGHT for each in earlier):
            is_restated = reason.why in (Why.NEAR, Why.OTHER_FORM) and "rounded" not in self.question.demand.wants
            return Why.RIGHT() if is_restated else Why.AMONG() if reason.why is Why.WRONG_FORM else reason
        return reason

    def _mark_side(self, part: Part, right: Part) -> Reason:
        if part.kind == right.kind == "quantity":
            reason = mark_quantity(part, right, self.question, self.exact_values)
        elif part.kind == right.kind == "equation" and len(right.relations[0].names) == 1:
            return self._mark_equation(part, right)
        else:
            same = same_part(part, right, is_exactly)
            if same is False and _may_be_another_way(part, right, self.question):
                same = None
            if (
                same
                and part.kind == "ratio"
                and len(part.nouns) + len(part.words) > 1
                and not self._names_in_order(part)
            ):
                same = None
            reason = Why.UNDECIDED() if same is None else Why.RIGHT() if same else Why.WRONG()
        return form_fault(part, right, self.question) or reason if reason.why is Why.RIGHT else reason

    def _names_in_order(self, ratio: Part) -> bool:
        """Not for `2 girls : 3 boys`, where boys to girls is asked for."""
        asked = self.question.asked_words
        first, last = (
            [asked.index(word) for word in content(some) if word in asked] for some in (ratio.nouns, ratio.words)
        )
        return not (first and last) or min(first) <= max(last)

    def _mark_equation(self, part: Part, right: Part) -> Reason:
        """An equation for a story may use any letter. One that only has the same solution may not tell the story."""
        ours, theirs = part.relations[0], right.relations[0]
        if len(ours.names) == 1:
            ours = ours.substituted({min(ours.names): Name(min(theirs.names))})
        same = same_part(replace(part, relations=(ours,)), right, is_exactly)
        turned = Relation(ours.right, ours.sign, ours.left)
        if same and any(
            same_expression(each.left, theirs.left) and same_expression(each.right, theirs.right)
            for each in (ours, turned)
        ):
            return Why.RIGHT()
        return Why.WRONG() if same is False else Why.UNDECIDED()

    def _mark_sign(self, answer: Answer, key: Answer) -> Reason:
        """The key is `<`, `>` or `=`. An answer may write it between the question's two values."""
        sign = answer.tokens[0].text if _is_a_sign(answer) else ""
        sides = [side.value for side in self.question.passage.sides]
        if len(answer.order) == 1 and [part.expression.value for part in answer.parts] == sides[-2:]:
            sign = answer.order
        return Why.UNDECIDED() if not sign else Why.RIGHT() if sign == key.tokens[0].text else Why.WRONG()


def _is_same(one: Part, other: Part) -> bool:
    return same_part(one, other, is_exactly) is not False


def _is_a_sign(answer: Answer) -> bool:
    return not answer.parts and len(answer.tokens) == 1 and answer.tokens[0].text in ("<", ">", "=")


def _is_a_choice(key: Answer) -> bool:
    """As `No, he needs 5 more`, whose number only explains it."""
    return key.remarks[:1] in (("yes",), ("no",))


def _without_working(parts: Sequence[Part], question: Question) -> Sequence[Part]:
    """A key may be a sentence, such as `120 pages in 8 minutes`."""
    return [part for part in parts if not (part.is_incidental and part.expression.value in question.numbers)] or parts


def _may_be_another_way(part: Part, right: Part, question: Question) -> bool:
    """For `3.25` against `3 R 1`, and for an expression in a letter of the pupil's own choosing."""
    if {part.kind, right.kind} == {"remainder", "quantity"}:
        remainder, number = (part, right) if part.kind == "remainder" else (right, part)
        quotient, value = remainder.items[0].expression.value or 0, number.expression.value or Fraction(0)
        return quotient < value < quotient + 1 or (value == quotient and part is remainder)
    if part.kind == "remainder" or right.kind == "remainder":
        return False
    if "ratio" in (part.kind, right.kind) and (part.nouns or right.nouns):
        return True
    letters = {name.lower() for name in part.expression.names}
    is_own_letter = bool(letters) and not letters <= {name.lower() for name in right.expression.names} | set(
        question.words
    )
    return is_own_letter or (bool(letters) and right.kind == "quantity" and not question.variables)
