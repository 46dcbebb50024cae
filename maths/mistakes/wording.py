"""What a diagnosis says, in English and Chinese."""

from kemrp.core.language import Language
from kemrp.maths.mistakes.reproducing import Cause

_CHANGES = {
    "stopped": ("stopping at {}", "只算到 {} 就停下"),
    "skipped": ("leaving out the step {}, and going on with {}", "漏掉 {} 这一步、直接用 {}"),
    "unit": ("not converting the unit: the step {} is missing", "没有换算单位（漏掉 {}）"),
    "operation": ("working out {} in place of {}", "把 {1} 算成 {0}"),
    "swapped": ("swapping the numbers: {} in place of {}", "把 {1} 颠倒成 {0}"),
    "number": ("using another number: {} in place of {}", "用错了数（把 {1} 写成 {0}）"),
    "extra": ("adding the step {}", "多算了 {} 这一步"),
    "rounding": ("rounding {} the other way", "把 {} 向相反方向取整"),
    "rounded": ("rounding {} to {} too early", "过早把 {} 取成近似值 {}"),
    "slip": ("taking {} to be {}, when it is {}", "把 {} 算成 {}（应是 {}）"),
    "misconception": ("working out {1}", "按 {1} 计算"),
}
_SENTENCES = {
    "cause": ("{} is what you get by {}.", "{1}，就会得到 {0}。"),
    "and": (", and by ", "，再"),
    "mended": (
        "Step {} should give {}. With that mended, the working gives the right answer.",
        "第 {} 步的结果应是 {}。改正后，这个解法能得到正确答案。",
    ),
    "false_step": ("Step {} is false: it should give {}.", "第 {} 步算错了，结果应是 {}。"),
    "not_copied": (
        "The working reaches the right answer, but another is given.",
        "过程已算出正确答案，写的答案却不同。",
    ),
    "several": ("Other mistakes give this answer too.", "还有别的错法也能得到这个答案。"),
    "right": ("The answer is right.", "答案正确。"),
    "wrong": ("The answer is not the right one.", "答案不正确。"),
    "lucky": ("The answer is right, but the working is wrong.", "答案正确，但过程有错。"),
    "pen_slip": (
        "The answer is right, but a step is false as it is written. It may be a slip of the pen.",
        "答案正确，但有一步的算式不成立，可能是笔误。",
    ),
    "near": (
        "The answer is close: a person should decide if it is exact enough.",
        "答案很接近，是否够精确需要人来判断。",
    ),
    "other_unit": (
        "The answer has no unit. It is right in another unit than the key's, and the question names none.",
        "答案没有写单位。按另一种单位理解是对的，而题目没有指定单位。",
    ),
    "among": (
        "The right answer is among several: a person should decide.",
        "写了几个答案，其中有正确的，需要人来判断。",
    ),
    "blank": ("There is no answer.", "没有作答。"),
    "no_answer": ("No answer could be read from the working.", "从过程中读不出答案。"),
    "false_reference": (
        "Step {} of the reference is false, so it is not used.",
        "参考解答的第 {} 步不成立，无法据此评判。",
    ),
    "empty_reference": ("No answer could be read from the reference.", "从参考解答中读不出答案。"),
    "reference_differs": ("The reference gives {}, but the key has {}.", "参考解答得 {}，答案却是 {}。"),
    "we_differ": ("KEMRP's own solution gives {}, but the key has {}.", "KEMRP 解得 {}，答案却是 {}。"),
    "we_doubt": ("KEMRP is not sure of its own answer, {}.", "KEMRP 对自己的答案 {} 没有把握。"),
    "we_failed": ("KEMRP could not solve the problem. {}", "KEMRP 未能解出这道题。{}"),
    "by_our_solution": (
        "With no key, it was judged against KEMRP's own solution.",
        "没有给出答案，这是按 KEMRP 自己的解答评判的。",
    ),
    "hint_step": ("Look again at step {}.", "再看看第 {} 步。"),
    "hint_slip": ("Do its arithmetic once more.", "把这一步重新算一遍。"),
    "hint_stopped": ("Read the question again: is this what it asks for?", "再读一遍问题：你求出的是题目要问的吗？"),
    "hint_skipped": ("Has every fact in the problem been used?", "题目中的每个条件都用上了吗？"),
    "hint_unit": ("Are all the quantities in the same unit?", "各个量的单位一致吗？"),
    "hint_rounding": ("Does the story call for rounding up, or down?", "按题意，应该进一还是去尾？"),
    "hint_rounded": ("Keep the numbers exact until the last step.", "最后一步之前不要取近似值。"),
    "hint": (
        "Say in words what each number stands for, and how they are related.",
        "说一说每个数表示什么，它们之间有什么关系。",
    ),
}


def said(key: str, language: Language, *values: object) -> str:
    return _SENTENCES[key][language == "zh"].format(*values)


def hint_for(kind: str, language: Language) -> str:
    return said(f"hint_{kind}" if f"hint_{kind}" in _SENTENCES else "hint", language)


def cause_in_words(cause: Cause, answer: str, language: Language) -> str:
    parts = (_CHANGES[change.kind][language == "zh"].format(*change.values) for change in cause.changes)
    explanations = (str(change.values[2]) for change in cause.changes if change.kind == "misconception")
    return joined(language, said("cause", language, answer, said("and", language).join(parts)), *explanations)


def joined(language: Language, *sentences: str) -> str:
    return ("" if language == "zh" else " ").join(filter(None, sentences))
