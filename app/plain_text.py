"""A solution as text for a person to read."""

import textwrap
from collections.abc import Iterable, Sequence

from kemrp.core.language import Language
from kemrp.core.messages import translate, translator
from kemrp.core.solution import STATUS_MEANINGS, Findings, Solution
from kemrp.core.verdicts import CheckedWorking, Diagnosis, Step

_MOST_LISTED = 12


def solution_text(solution: Solution, verbose: bool = False) -> str:
    """The answer, the steps and the route. `verbose` adds all else that was found, and what it cost."""
    _ = translator(solution.language)
    confidence = _("Confidence: {confidence}", confidence=_(solution.confidence or ""))
    answer = _("Answer: {answer} ({status})", answer=solution.answer, status=_(solution.status))
    return _joined(
        _section(confidence, [solution.confidence_reason]),
        _section(answer, [_(STATUS_MEANINGS[solution.status]), solution.status_reason]),
        _section(_("Other answers"), rival_lines(solution)),
        _section(_("Steps"), [solution.working()]),
        _section(_("Mended steps"), mended_steps(solution.steps)),
        _section(_("Route"), [" → ".join(solution.route)]),
        *(_further_sections(solution) if verbose else []),
    )


def _further_sections(solution: Solution) -> list[str]:
    _ = translator(solution.language)
    own_link = _("the model's own link")
    links = (f" —[{_(link.relation) if link.relation else own_link}]→ {link.tail}" for link in solution.links)
    return [
        _section(_("Equations"), solution.equations),
        *_graph_sections(solution),
        _section(_("The model's path"), ["".join([*solution.path[:1], *links]), solution.interpret]),
        *_closing_sections(solution),
    ]


def rival_lines(solution: Solution) -> list[str]:
    """Each rival of an unsure answer, with the steps where the two part."""
    _ = translator(solution.language)
    lines = []
    for rival in solution.rivals if solution.confidence == "unsure" else []:
        lines.append(rival.answer)
        if rival.its_step:
            lines.append("  " + _("It has: {step}", step=rival.its_step))
        if rival.our_step:
            lines.append("  " + _("We have: {step}", step=rival.our_step))
    return lines


def mended_steps(steps: Sequence[Step]) -> list[str]:
    return [step.mended for step in steps if step.mended]


def checked_text(checked: CheckedWorking, language: Language) -> str:
    _ = translator(language)
    answer = _("Answer: {answer} ({status})", answer=checked.answer or "?", status=_(checked.status))
    return _joined(
        _section(answer, [checked.reason]),
        _section(_("Steps"), _step_lines(checked.steps, language)),
        _section(_("Mended steps"), mended_steps(checked.steps)),
    )


def diagnosis_text(found: Diagnosis, language: Language) -> str:
    _ = translator(language)
    steps = _step_lines(found.steps, language)
    if found.first_wrong_step is not None:
        steps[found.first_wrong_step] += "  " + _("[the first false calculation]")
    if found.suspected_step is not None:
        steps[found.suspected_step] += "  " + _("[the method may go wrong here; not proved]")
    right_answer = _("The right answer: {answer}", answer=found.right_answer) if found.verdict == "wrong" else ""
    return _joined(
        _section(_("Verdict: {verdict}", verdict=_(found.verdict)), [found.reason, right_answer]),
        _section(_("Steps"), steps),
        _section(_("Mistake, reproduced exactly") if found.reproduced else _("Mistake"), [found.mistake]),
        _section(_("Other causes"), found.other_causes),
        _section(_("The model's suggestion, not proved"), [found.suggestion]),
        _section(_("Concept"), [": ".join(filter(None, [found.concept, found.misconception]))]),
        _section(_("To revisit"), found.prerequisites),
        _section(_("Hint"), [found.hint]),
    )


def _step_lines(steps: Sequence[Step], language: Language) -> list[str]:
    lines = []
    for number, step in enumerate(steps, 1):
        remark = translate("[should be {value}]", language, value=step.right_value) if step.right_value else ""
        lines.append(f"{number}. {translate(step.verdict, language):6} {step.text}  {remark}".rstrip())
    return lines


def findings_text(findings: Findings) -> str:
    return _joined(*_graph_sections(findings), *_closing_sections(findings))


def _graph_sections(findings: Findings) -> list[str]:
    _ = translator(findings.language)
    concepts = [
        f"{'*' if name in findings.shown else '-'} {name}: {findings.rules.get(name, '')}".removesuffix(": ")
        for name in findings.concepts[:_MOST_LISTED]
    ]
    if rest := findings.concepts[_MOST_LISTED:]:
        concepts.append(f"+ {', '.join(rest)}")
    return [
        _section(_("Concepts (* shown to the model)"), concepts),
        _section(_("A solved problem was shown"), [findings.similar.problem] if findings.similar else []),
        _section(_("Paths in the graph"), map(" → ".join, findings.paths)),
    ]


def _closing_sections(findings: Findings) -> list[str]:
    _ = translator(findings.language)
    usage = findings.usage
    cost = _(
        "{calls}, {read} + {written} tokens",
        calls=_("1 call") if usage.calls == 1 else _("{count} calls", count=usage.calls),
        read=f"{usage.input_tokens:,}",
        written=f"{usage.output_tokens:,}",
    )
    return [
        _section(_("Notes"), findings.notes),
        f"{findings.model}, {findings.mode}: {cost}" if findings.model else "",
    ]


def _section(title: str, lines: Iterable[str]) -> str:
    body = "\n".join(filter(None, lines))
    return f"{title}\n{textwrap.indent(body, '  ')}" if body else ""


def _joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
