"""Why a verdict was given: a code with values. It becomes a sentence only where a person or a model reads it."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from kemrp.core.language import Language
from kemrp.core.messages import translatable as _
from kemrp.core.messages import translate
from kemrp.core.verdicts import Mark


class Reason(NamedTuple):
    why: "Why"
    values: Mapping[str, object]

    @property
    def code(self) -> str:
        return self.why.name.lower()

    @property
    def verdict(self) -> Mark:
        return "right" if self.why is Why.RIGHT else "wrong" if self.why in _WRONG else "unsure"

    def text(self, language: Language) -> str:
        values = {name: each.text(language) if isinstance(each, Reason) else each for name, each in self.values.items()}
        return translate(self.why.value, language, **values)


def sentences(language: Language, *texts: str) -> str:
    return ("" if language == "zh" else " ").join(filter(None, texts))


class Why(Enum):
    def __call__(self, **values: object) -> Reason:
        return Reason(self, values)

    def text(self, language: Language, **values: object) -> str:
        return self(**values).text(language)

    # The check.
    CHECKED = _("The calculation gives {value}.")
    CORRECTED = _("The equations give {value}, not {stated}.")
    MENDED = _("In step {step}, the result should be {result}. Working on from there gives {value}, not {stated}.")
    WRONG_STEP = _("In step {step}, the result should be {result}. It is not certain how that changes the answer.")
    DOUBTFUL_STEP = _("Step {step} does not hold as it was read, but it may have been misread.")
    NOT_FINAL = _("The working ends in {value}, and not in this answer.")
    FALSE_EQUATION = _("The result in {line} is false.")
    STEPS_DIFFER = _("The steps give this answer, but the equations give {value}.")
    NONE = _("No calculation that could be read leads to this answer.")
    RESTATED = _("The answer is only stated, with no calculation to check.")
    UNREADABLE = _("The equations could not be read.")
    NO_VALUE = _("An equation has no value: it may divide by zero.")
    CONTRADICTION = _("The equations cannot all be true.")
    UNDETERMINED = _("The equations are not enough to fix the answer.")
    TOO_LARGE = _("A number has more than 1,000 digits, too many to check.")
    TOO_LONG = _("The working is too long to check.")
    TOO_HARD = _("It is too hard to check exactly within 2 seconds.")
    AMBIGUOUS = _("A calculation can be read in two ways.")
    NOT_A_NUMBER = _("The equations give {value}, but the answer is not a plain number, so the two cannot be compared.")
    SEVERAL_ROOTS = _("The equations give {value}, and the answer is none of these.")
    COUNT = _("The equations give {value}, but the answer has another number of values.")
    ROUNDED = _("The equations give {value}. The answer seems to be rounded from that.")
    CONVERTED = _("The equations give {value}. The answer may be in another unit.")
    UNLIKE_UNITS = _("The equations add amounts in different units.")
    SIGN = _("The equations give {value}. The answer leaves out the sign.")
    GUESS = _("This is a guess. The steps reach no answer, so the model was asked to pick one.")
    GUESS_AFTER = _(
        "This is a guess. The steps end in “{answer}”, which is no option, so the model was asked to pick one."
    )
    NO_CHECK = _("The paper's method has no check.")
    EITHER = _("{one} or {other}")

    # What a model is told to repair.
    ADVISE_WHOLE = _("If the answer must be whole, use ceil, floor or round.")
    ADVISE_CONDITION = _("Add a condition such as x > 0 to choose one.")
    ADVISE_NOTATION = _("Leave out units, write * to multiply, and write 80 * (1 + 5%) to add a percent.")
    ADVISE_ANSWER = _("Every quantity needs a value, and `answer` must be defined.")
    NO_EQUATIONS = _("There are no equations.")
    CUT_OFF = _("The reply was cut off.")
    EMPTY = _("The reply was empty.")
    NOT_JSON = _("The reply held no JSON object.")
    WRONG_SHAPE = _('The reply\'s JSON has no usable "answer".')

    # A vote.
    CONFIRMED = _("{agreeing} tries of different kinds gave this answer, and no sound one gave another.")
    LIKELY = _("{agreeing} of {tries} tries gave this answer.")
    SPLIT = _("The tries disagree: {agreeing} of {tries} gave this answer.")
    UNSUPPORTED = _("No other try confirms this answer.")
    NOT_WHOLE = _("The question asks for a count, but this is no whole number.")
    NEGATIVE = _("The question asks for an amount, but this is negative.")

    # Comparing with a benchmark's answer.
    SAME = _("Read as {kind}, the two are the same.")
    DIFFERENT = _("Read as {kind}, the two differ.")
    OTHER_KIND = _("They differ: the answer is {kind}, and the right one is {other}.")
    SAME_OPTION = _("It picks the right option.")
    DIFFERENT_OPTION = _("It does not pick the right option.")
    QUANTITY = _("a number")
    MEASURE = _("a quantity with its unit")
    CLOCK = _("a time of day")
    RATIO = _("a ratio")
    EXPRESSION = _("an expression")
    EQUATION = _("an equation")
    RANGE = _("a range of values")
    TUPLE = _("values in order")
    REMAINDER = _("a quotient with a remainder")
    WORDS = _("words")
    SEVERAL = _("several values")

    # A pupil's mark. These never hold the key.
    RIGHT = _("The answer is right.")
    WRONG = _("The answer is not the right one.")
    WRONG_FORM = _("The value is right, but not its form: the question asks for {form}.")
    UNCHANGED = _("The answer only repeats the question.")
    WRONG_UNIT = _("The number is right, but its unit is not.")
    WRONG_ORDER = _("The values are right, but not their order.")
    INCOMPLETE = _("A part of the answer is missing.")
    LUCKY = _("The answer is right, but the working is wrong.")
    PEN_SLIP = _("The answer is right, but a step is false as it is written. It may be a slip of the pen.")
    NEAR = _("The answer is close: a person should decide if it is exact enough.")
    OTHER_FORM = _("The value is right, in another form than the key's: a person should decide if that will do.")
    OTHER_UNIT = _("Whether it is right depends on a unit that the answer or the key leaves open.")
    OTHER_ORDER = _("The values are right, but it is not clear which is which.")
    AMONG = _("The right answer is among several: a person should decide.")
    TWO_READINGS = _("The answer can be read in two ways, and only one is right.")
    NOT_UNDERSTOOD = _("A part of the answer was not understood: “{text}”.")
    KEY_NOT_UNDERSTOOD = _("A part of the key was not understood, so a person should compare the two.")
    UNDECIDED = _("A person should decide whether these two mean the same.")
    NEEDS_READING = _("The question asks for reasons, which a person should read.")
    BLANK = _("There is no answer.")
    NO_ANSWER = _("No answer could be read from the working.")

    # The forms that a question may ask for.
    FORM_WORKED_OUT = _("it to be worked out")
    FORM_SIMPLEST = _("the simplest form")
    FORM_MIXED = _("a mixed number")
    FORM_IMPROPER = _("an improper fraction")
    FORM_FRACTION = _("a fraction")
    FORM_DECIMAL = _("a decimal")
    FORM_PERCENT = _("a percent")
    FORM_STANDARD = _("standard form")
    FORM_RATIO = _("a ratio of numbers")
    FORM_EXACT = _("the exact value")
    FORM_EXPANDED = _("the brackets to be multiplied out")
    FORM_FACTORISED = _("it to be factorised fully")
    FORM_PRODUCT = _("a product or a power")
    FORM_12_HOUR = _("the 12-hour clock")
    FORM_24_HOUR = _("the 24-hour clock")
    FORM_WORDS = _("the number in words")
    FORM_DIGITS = _("the number in digits")
    FORM_WITH_UNIT = _("a unit")
    FORM_ROUNDED = _("a rounding")
    FORM_UNIT = _("another unit")

    # A reference that cannot be trusted.
    FALSE_REFERENCE = _("Step {step} of the reference is false, so it is not used.")
    EMPTY_REFERENCE = _("No answer could be read from the reference.")
    REFERENCE_DIFFERS = _("The reference gives {answer}, but the key has {key}.")
    WE_DIFFER = _("KEMRP's own solution gives {answer}, but the key has {key}.")
    WE_DOUBT = _("KEMRP is not sure of its own answer, {answer}.")
    WE_FAILED = _("KEMRP could not solve the problem. {error}")
    BY_OUR_SOLUTION = _("With no key, it was judged against KEMRP's own solution.")

    # The cause of a wrong answer.
    CALCULATION = _("{calculation}.")
    SOLVES = _("{answer} solves {equation}.")
    CAUSE = _("That comes from {change}.")
    BOTH = _("{one}, and from {other}")
    STOPPED = _("stopping at {old}")
    SKIPPED = _("leaving out the step {old}, and going on with {new}")
    UNCONVERTED = _("not converting the unit: the step {old} is missing")
    OPERATION = _("working out {new} in place of {old}")
    SWAPPED = _("swapping the numbers: {new} in place of {old}")
    NUMBER = _("using another number: {new} in place of {old}")
    EXTRA = _("adding the step {new}")
    ROUNDING = _("rounding {old} the other way")
    UNROUNDED = _("not rounding {old} to a whole number")
    ROUNDED_EARLY = _("rounding {old} to {new} too early")
    SLIP = _("taking {old} to be {new}, when it is {value}")
    ONLY_A_SLIP = _("Step {step} should give {result}. With that mended, the working gives the right answer.")
    FALSE_STEP = _("Step {step} is false: it should give {result}.")
    NOT_COPIED = _("The working reaches the right answer, but another is given.")
    OTHER_CAUSES = _("Other mistakes give this answer too.")

    # Hints for a pupil.
    HINT_PROVED_STEP = _("Step {step} is not right.")
    HINT_SUSPECTED_STEP = _("The mistake may be in step {step}.")
    HINT_SLIP = _("Do its arithmetic once more.")
    HINT_STOPPED = _("Read the question again: is this what it asks for?")
    HINT_SKIPPED = _("Has every fact in the problem been used?")
    HINT_UNCONVERTED = _("Are all the quantities in the same unit?")
    HINT_ROUNDING = _("Does the story call for rounding up, or down?")
    HINT_ROUNDED_EARLY = _("Keep the numbers exact until the last step.")
    HINT_FORM = _("Read the question again: how does it want the answer written?")
    HINT = _("Say in words what each number stands for, and how they are related.")


_WRONG = {Why.WRONG, Why.WRONG_FORM, Why.UNCHANGED, Why.WRONG_UNIT, Why.WRONG_ORDER, Why.INCOMPLETE, Why.LUCKY}


def reason_for(is_right: bool | None) -> Reason:
    return Why.UNDECIDED() if is_right is None else Why.RIGHT() if is_right else Why.WRONG()
