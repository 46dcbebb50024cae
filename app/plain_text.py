"""A solution as text for a person to read."""

import textwrap
from collections.abc import Iterable, Sequence

from kemrp.core.language import Language
from kemrp.core.solution import STATUS_MEANINGS, Findings, Solution
from kemrp.core.verdicts import CheckedWorking, Diagnosis, Step

_CHINESE = {
    "Answer": "答案",
    "Confidence": "可信度",
    "Other answers": "其他答案",
    "It has: {}": "它的算法：{}",
    "We have: {}": "本解的算法：{}",
    "Route": "解题路线",
    "A solved problem was shown": "已提供给模型的例题",
    "Steps": "步骤",
    "Mended steps": "更正后的步骤",
    "Equations": "方程",
    "should be": "应是",
    "Concepts (* shown to the model)": "知识点（* 已提供给模型）",
    "Paths in the graph": "图谱中的路径",
    "The model's path": "模型的路径",
    "Notes": "说明",
    "Verdict": "判定",
    "The right answer": "正确答案",
    "the first false calculation": "第一处算错的地方",
    "the method may go wrong here; not proved": "思路可能从这里出错，未经证实",
    "Mistake": "错因",
    "Mistake, reproduced exactly": "错因（已精确复现）",
    "Other causes": "其他可能的错因",
    "The model's suggestion, not proved": "模型的推测（未经证实）",
    "Concept": "知识点",
    "To revisit": "建议复习",
    "Hint": "提示",
    "prerequisite": "前置",
    "composition": "组成",
    "related": "相关",
    "the model's own link": "模型自己的连接",
}
_MOST_LISTED = 12


def solution_text(solution: Solution) -> str:
    verdict = [STATUS_MEANINGS[solution.language][solution.status], solution.status_reason]
    links = (f" —[{_relation(solution.language, link.relation)}]→ {link.tail}" for link in solution.links)
    language = solution.language
    return _joined(
        _section(language, f"{_word(language, 'Confidence')}: {solution.confidence}", [solution.confidence_reason]),
        _section(language, f"{_word(language, 'Answer')}: {solution.answer} ({solution.status})", verdict),
        _section(language, "Other answers", rival_lines(solution)),
        _section(solution.language, "Steps", [solution.analyze]),
        _section(solution.language, "Mended steps", mended_steps(solution.steps)),
        _section(solution.language, "Equations", solution.equations),
        _section(language, "Route", [" → ".join(solution.route)]),
        *_graph_sections(solution),
        _section(solution.language, "The model's path", ["".join([*solution.path[:1], *links]), solution.interpret]),
        *_closing_sections(solution),
    )


def rival_lines(solution: Solution) -> list[str]:
    """Each rival of an unsure answer, with the steps where the two part."""
    lines = []
    for rival in solution.rivals if solution.confidence == "unsure" else []:
        steps = (("It has: {}", rival.its_step), ("We have: {}", rival.our_step))
        lines += [rival.answer, *(f"  {_word(solution.language, label).format(step)}" for label, step in steps if step)]
    return lines


def mended_steps(steps: Sequence[Step]) -> list[str]:
    return [step.mended for step in steps if step.mended]


def checked_text(checked: CheckedWorking, language: Language) -> str:
    return _joined(
        _section(
            language, f"{_word(language, 'Answer')}: {checked.answer or '?'} ({checked.status})", [checked.reason]
        ),
        _section(language, "Steps", _step_lines(checked.steps, language)),
        _section(language, "Mended steps", mended_steps(checked.steps)),
    )


def diagnosis_text(found: Diagnosis, language: Language) -> str:
    steps = _step_lines(found.steps, language)
    if found.first_wrong_step is not None:
        steps[found.first_wrong_step] += f"  [{_word(language, 'the first false calculation')}]"
    if found.suspected_step is not None:
        steps[found.suspected_step] += f"  [{_word(language, 'the method may go wrong here; not proved')}]"
    right_answer = f"{_word(language, 'The right answer')}: {found.right_answer}" * (found.verdict == "wrong")
    return _joined(
        _section(language, f"{_word(language, 'Verdict')}: {found.verdict}", [found.reason, right_answer]),
        _section(language, "Steps", steps),
        _section(language, "Mistake, reproduced exactly" if found.reproduced else "Mistake", [found.mistake]),
        _section(language, "Other causes", found.other_causes),
        _section(language, "The model's suggestion, not proved", [found.suggestion]),
        _section(language, "Concept", [": ".join(filter(None, [found.concept, found.misconception]))]),
        _section(language, "To revisit", found.prerequisites),
        _section(language, "Hint", [found.hint]),
    )


def _step_lines(steps: Sequence[Step], language: Language) -> list[str]:
    return [
        f"{number}. {step.verdict:6} {step.text}"
        + f"  [{_word(language, 'should be')} {step.right_value}]" * bool(step.right_value)
        for number, step in enumerate(steps, 1)
    ]


def findings_text(findings: Findings) -> str:
    return _joined(*_graph_sections(findings), *_closing_sections(findings))


def _graph_sections(findings: Findings) -> list[str]:
    concepts = [
        f"{'*' if name in findings.shown else '-'} {name}: {findings.rules.get(name, '')}".removesuffix(": ")
        for name in findings.concepts[:_MOST_LISTED]
    ]
    if rest := findings.concepts[_MOST_LISTED:]:
        concepts.append(f"+ {', '.join(rest)}")
    return [
        _section(findings.language, "Concepts (* shown to the model)", concepts),
        _section(
            findings.language, "A solved problem was shown", [findings.similar.problem] if findings.similar else []
        ),
        _section(findings.language, "Paths in the graph", map(" → ".join, findings.paths)),
    ]


def _closing_sections(findings: Findings) -> list[str]:
    usage = findings.usage
    cost = f"{usage.calls} call{'s' * (usage.calls != 1)}, {usage.input_tokens:,} + {usage.output_tokens:,} tokens"
    return [
        _section(findings.language, "Notes", findings.notes),
        f"{findings.model}, {findings.mode}: {cost}" if findings.model else "",
    ]


def _relation(language: Language, relation: str | None) -> str:
    return _word(language, relation or "the model's own link")


def _word(language: Language, english: str) -> str:
    return _CHINESE.get(english, english) if language == "zh" else english


def _section(language: Language, title: str, lines: Iterable[str]) -> str:
    body = "\n".join(filter(None, lines))
    return f"{_word(language, title)}\n{textwrap.indent(body, '  ')}" if body else ""


def _joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
