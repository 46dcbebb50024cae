"""The problem's math keywords, implied ones included."""

from kemrp.core.errors import ReplyError
from kemrp.core.language import detect_language
from kemrp.core.problem import clean_problem
from kemrp.nodes.state import State, fresh, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.workflow import EXTRACT, EXTRACT_PATTERN

_MOST_KEYWORDS = 20
_LONGEST_KEYWORD = 100


def extract(state: State, toolkit: Toolkit) -> State:
    problem = clean_problem(state.get("problem", ""))
    state = fresh(problem, detect_language(problem), toolkit.mode)
    if state["mode"] == "fast" or not toolkit.use_graph:
        return state
    progress("Extracting keywords")
    try:
        reply = toolkit.ask(EXTRACT, state["language"], EXTRACT_PATTERN, problem=problem)
    except ReplyError as error:
        return state | noted(state, f"No keywords: {error}")
    state["keywords"] = list(dict.fromkeys(word[:_LONGEST_KEYWORD] for word in reply.keywords))[:_MOST_KEYWORDS]
    return state if state["keywords"] else state | noted(state, "The model named no keywords.")
