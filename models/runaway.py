"""Noticing that a reply goes in circles, so that it can be stopped long before its cap."""

import re

_REPEATED_CHARACTERS = 320
_STARTS_OVER = re.compile(
    r"\b(?:(?:this|that|which|it) (?:is|was|seems|answer is) (?:still |also )?(?:not (?:the )?correct|incorrect)"
    r"|(?:(?:we|I) (?:have )?made|there (?:is|was|must be|might be|seems to be)) an? (?:mistake|error)"
    r"|not (?:one of|among|in) the (?:given |provided )?(?:answer )?(?:options|choices)"
    r"|(?:let's|let me|we need to) (?:try again|start over|re-?(?:consider|evaluate|examine|check|calculate)))"
    r"|重新(?:计算|审[视题]|考虑|检查|分析|思考)|(?:计算|理解|步骤)(?:有误|错误|出错)|不在选项中",
    re.IGNORECASE,
)
_MOST_FRESH_STARTS = 1


def has_run_away(text: str, thinking: bool = False) -> bool:
    """Whether the text ends in a loop, or starts over a second time. Starting over is part of thinking.

    >>> has_run_away("So x = 1. " * 40), has_run_away("So x = 1. " * 3)
    (True, False)
    """
    tail = text[-_REPEATED_CHARACTERS:]
    if thinking:
        return text.count(tail) > 2
    if text.find(tail) < len(text) - len(tail):
        return True
    return (
        text.endswith("\n") and sum(bool(_STARTS_OVER.search(line)) for line in text.splitlines()) > _MOST_FRESH_STARTS
    )
