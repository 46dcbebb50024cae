"""Reads, checks and grades a result's stored replies again by today's rules, with no model."""

from kemrp.core.errors import ReplyError
from kemrp.evals.methods.baselines import read_answer
from kemrp.evals.records import Manifest, Result
from kemrp.models.profiles import profile_of
from kemrp.nodes.modes import known_modes
from kemrp.nodes.state import State, fresh
from kemrp.nodes.styles import STYLES
from kemrp.nodes.styles.style import Style


def regraded(result: Result, manifest: Manifest) -> Result:
    """A stored repair counts only if today's check would have asked for it. A vote's winner is only graded again."""
    result = result.model_copy()
    is_replayable = result.replies and not result.votes and "own_method" not in manifest.settings
    if is_replayable and result.failure != "provider":
        try:
            if "mode" in manifest.settings:
                state = _checked(result, _style(manifest), len(result.replies))
                result.answer, result.stated_answer = state["answer"] or "", state["stated_answer"]
                result.repaired = state["repaired"]
                result.status = state["status"] if result.status or result.failure else None
            else:
                result.answer = result.stated_answer = read_answer(result)
            result.failure = None
        except ReplyError:
            result.answer, result.failure, result.status = "", "reply", None
    result.grade()
    return result


def unrepaired(result: Result, manifest: Manifest) -> str:
    """The answer that a run with repairs switched off would have given."""
    try:
        return _checked(result, _style(manifest), 1)["answer"] or ""
    except ReplyError:
        return ""


def _style(manifest: Manifest) -> Style:
    profile = profile_of("local" if manifest.model.startswith("local:") else "compatible", "")
    profile = profile.but(style=manifest.settings.get("profile", {}).get("style", profile.style))
    mode = known_modes().get(manifest.settings.get("mode", ""))  # The run may be of a mode that someone else added.
    return mode.style(profile) if mode else STYLES[profile.style]


def _checked(result: Result, style: Style, count: int) -> State:
    replies = [
        {"text": text, "finish_reason": "length" if place in result.cut_off else "stop"}
        for place, text in enumerate(result.replies[: min(count, 2)])
    ]
    state = fresh(result.problem, result.language, "") | State(replies=replies[:1])
    try:
        update, fault = style.read(state)
    except ReplyError:
        if len(replies) == 1:
            raise
        update, fault = {}, "unusable"
    state |= update
    try:
        return state | style.read_repair(state | State(replies=replies)) if fault and replies[1:] else state
    except ReplyError:
        if state["answer"] is None:
            raise
        return state
