"""The reasons that people read, and what a model is told to repair, in English and Chinese."""

from kemrp.core.language import Language

_FOR_PEOPLE = {
    "checked": ("The calculation gives {}.", "计算结果是 {}。"),
    "corrected": ("The equations give {}, not {}.", "按所列的算式，结果是 {}，而不是 {}。"),
    "mended": (
        "In step {}, the result should be {}. Working on from there gives {}, not {}.",
        "第 {} 步的结果应是 {}。由此接着算，答案是 {}，而不是 {}。",
    ),
    "wrong_step": (
        "In step {}, the result should be {}. It is not certain how that changes the answer.",
        "第 {} 步的结果应是 {}，但不能确定这对答案有何影响。",
    ),
    "none": ("No calculation that could be read leads to this answer.", "没有读到能得出这个答案的算式。"),
    "confirmed": (
        "{} tries of different kinds gave this answer, and no sound one gave another.",
        "{} 次不同方法的求解都得到这个答案，没有可信的不同结果。",
    ),
    "likely": ("{} of {} tries gave this answer.", "{1} 次求解中有 {0} 次得到这个答案。"),
    "split": ("The tries disagree: {} of {} gave this answer.", "各次求解不一致：{1} 次中有 {0} 次得到这个答案。"),
    "unsupported": ("No other try confirms this answer.", "没有其他求解能印证这个答案。"),
    "whole": ("The question asks for a count, but this is no whole number.", "题目问的是个数，但这个答案不是整数。"),
    "positive": ("The question asks for an amount, but this is negative.", "题目问的是数量，但这个答案是负数。"),
    "restated": ("The answer is only stated, with no calculation to check.", "只给出了答案，没有可验算的算式。"),
    "unreadable": ("The equations could not be read.", "所列的算式无法读懂。"),
    "no_value": ("An equation has no value: it may divide by zero.", "有的算式没有意义，例如除数为零。"),
    "contradiction": ("The equations cannot all be true.", "所列的算式不能同时成立。"),
    "undetermined": ("The equations are not enough to fix the answer.", "所列的算式不足以确定答案。"),
    "too_large": ("A number has more than 1,000 digits, too many to check.", "有的数超过 1000 位，无法验算。"),
    "too_long": ("The working is too long to check.", "解题过程太长，无法验算。"),
    "too_hard": ("It is too hard to check exactly within 2 seconds.", "太复杂，无法在 2 秒内精确验算。"),
    "ambiguous": ("A calculation can be read in two ways.", "有的算式可以有两种理解。"),
    "not_a_number": (
        "The equations give {}, but the answer is not a plain number, so the two cannot be compared.",
        "算式的结果是 {}，但答案不是单纯的数，无法比较。",
    ),
    "several_roots": ("The equations give {}, and the answer is none of these.", "方程的解是 {}，答案不在其中。"),
    "count": (
        "The equations give {}, but the answer has another number of values.",
        "算式的结果是 {}，与答案的个数不同。",
    ),
    "rounded": (
        "The equations give {}. The answer seems to be rounded from that.",
        "算式的结果是 {}，答案像是它的近似值。",
    ),
    "converted": ("The equations give {}. The answer may be in another unit.", "算式的结果是 {}，答案可能换了单位。"),
    "sign": ("The equations give {}. The answer leaves out the sign.", "算式的结果是 {}，答案省去了负号。"),
    "no_option": ("The calculation gives {}, which is none of the options.", "计算结果是 {}，不在选项之中。"),
    "guess": (
        "This is a guess. The steps reach no answer, so the model was asked to pick one.",
        "这是猜测：解题步骤没有得出答案，于是请模型选了一项。",
    ),
    "guess_after": (
        "This is a guess. The steps end in “{}”, which is no option, so the model was asked to pick one.",
        "这是猜测：解题步骤得出“{}”，不在选项之中，于是请模型选了一项。",
    ),
    "no_check": ("The paper's method has no check.", "论文的方法不含验算。"),
    "no_solution": ("no solution", "无解"),
    "or": (" or ", " 或 "),
}
_COMPARING = {
    "same": ("Read as {}, the two are the same.", "按{}比较，两者相同。"),
    "different": ("Read as {}, the two differ.", "按{}比较，两者不同。"),
    "other_kind": (
        "They differ: the answer is {}, and the right one is {}.",
        "答案是{}，正确答案是与它不同的{}。",
    ),
    "unsure": ("A person should decide whether these two mean the same.", "两者意思是否相同，需要人来判断。"),
    "same_option": ("It picks the right option.", "所选的是正确选项。"),
    "different_option": ("It does not pick the right option.", "所选的不是正确选项。"),
    "no_answer": ("There is no answer.", "没有答案。"),
    "Quantity": ("a number", "数"),
    "WithUnit": ("a quantity with its unit", "带单位的量"),
    "Clock": ("a time of day", "时刻"),
    "Ratio": ("a ratio", "比"),
    "Expression": ("an expression", "代数式"),
    "Relation": ("an equation", "方程"),
    "Range": ("a range of values", "取值范围"),
    "Ordered": ("values in order", "有序数组"),
    "Remainder": ("a quotient with a remainder", "商和余数"),
    "Words": ("words", "文字"),
    "Several": ("several values", "多个值"),
}
_FOR_THE_MODEL = {
    "advise_whole": (
        "If the answer must be whole, use ceil, floor or round.",
        "如果答案必须是整数，请用 ceil、floor 或 round。",
    ),
    "advise_condition": ("Add a condition such as x > 0 to choose one.", "请加上 x > 0 这样的条件来选定一个解。"),
    "advise_notation": (
        "Leave out units, write * to multiply, and write 80 * (1 + 5%) to add a percent.",
        "算式中不要写单位，乘法用 *，增加百分之几写成 80 * (1 + 5%)。",
    ),
    "advise_answer": (
        "Every quantity needs a value, and `answer` must be defined.",
        "每个量都要有值，并且必须定义 `answer`。",
    ),
    "no_equations": ("There are no equations.", "没有给出方程。"),
    "cut_off": ("The reply was cut off.", "回答被截断了。"),
    "empty": ("The reply was empty.", "回答是空的。"),
    "not_json": ("The reply held no JSON object.", "回答中没有 JSON 对象。"),
    "wrong_shape": ('The reply\'s JSON has no usable "answer".', 'JSON 中没有可用的 "answer"。'),
}
_SENTENCES = _FOR_PEOPLE | _COMPARING | _FOR_THE_MODEL


def sentence(key: str, language: Language, *values: object) -> str:
    return _SENTENCES[key][language == "zh"].format(*values)
