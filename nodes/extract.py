"""The start of a run: the problem's language, and its math keywords, implied ones included."""

from kemrp.core.errors import ReplyError
from kemrp.core.language import detect_language
from kemrp.core.problem import clean_problem
from kemrp.nodes.state import State, fresh, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.workflow import EXTRACT

_MOST_KEYWORDS = 20
_LONGEST_KEYWORD = 100


def extract(state: State, toolkit: Toolkit) -> State:
    problem = clean_problem(state.get("problem", ""))
    state = fresh(problem, detect_language(problem), toolkit.starting_mode)
    return state | toolkit.mode(state).keywords(state, toolkit)


def ask_keywords(state: State, toolkit: Toolkit) -> State:
    progress("Extracting keywords")
    try:
        reply = toolkit.ask(EXTRACT.question(state["language"], problem=state["problem"]))
    except ReplyError as error:
        return noted(state, f"No keywords: {error}")
    keywords = list(dict.fromkeys(word[:_LONGEST_KEYWORD] for word in reply.keywords))[:_MOST_KEYWORDS]
    return {"keywords": keywords} if keywords else noted(state, "The model named no keywords.")
