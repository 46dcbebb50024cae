"""A solution as text for a person to read."""

import textwrap
from collections.abc import Iterable

from kemrp.core.solution import STATUS_MEANINGS, Findings, Solution

_CHINESE = {
    "Answer": "答案",
    "Second opinion": "独立复核",
    "agrees": "一致",
    "disagrees": "不一致",
    "Steps": "步骤",
    "Equations": "方程",
    "Concepts (* shown to the model)": "知识点（* 已提供给模型）",
    "Paths in the graph": "图谱中的路径",
    "The model's path": "模型的路径",
    "Notes": "说明",
    "prerequisite": "前置",
    "composition": "组成",
    "related": "相关",
    "the model's own link": "模型自己的连接",
}
_MOST_LISTED = 12


def solution_text(solution: Solution) -> str:
    verdict = [STATUS_MEANINGS[solution.language][solution.status], solution.status_reason]
    if opinion := solution.second_opinion:
        agreement = _word(solution, "agrees" if opinion.agrees else "disagrees")
        verdict.append(f"{_word(solution, 'Second opinion')}: {opinion.answer} ({agreement})")
    links = (f" —[{_relation(solution, link.relation)}]→ {link.tail}" for link in solution.links)
    return _joined(
        _section(solution, f"{_word(solution, 'Answer')}: {solution.answer} ({solution.status})", verdict),
        _section(solution, "Steps", [solution.analyze]),
        _section(solution, "Equations", solution.equations),
        *_graph_sections(solution),
        _section(solution, "The model's path", ["".join([*solution.path[:1], *links]), solution.interpret]),
        *_closing_sections(solution),
    )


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
        _section(findings, "Concepts (* shown to the model)", concepts),
        _section(findings, "Paths in the graph", map(" → ".join, findings.paths)),
    ]


def _closing_sections(findings: Findings) -> list[str]:
    usage = findings.usage
    cost = f"{usage.calls} call{'s' * (usage.calls != 1)}, {usage.input_tokens:,} + {usage.output_tokens:,} tokens"
    return [
        _section(findings, "Notes", findings.notes),
        f"{findings.model}, {findings.mode}: {cost}" if findings.model else "",
    ]


def _relation(findings: Findings, relation: str | None) -> str:
    return _word(findings, relation or "the model's own link")


def _word(findings: Findings, english: str) -> str:
    return _CHINESE.get(english, english) if findings.language == "zh" else english


def _section(findings: Findings, title: str, lines: Iterable[str]) -> str:
    body = "\n".join(filter(None, lines))
    return f"{_word(findings, title)}\n{textwrap.indent(body, '  ')}" if body else ""


def _joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
