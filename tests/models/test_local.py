"""The smallest real chat model. It is too weak to solve anything, so these prove the runtime, not accuracy."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.messages import HumanMessage

import kemrp
from kemrp.core.errors import InputError, ModelError
from kemrp.core.solution import Usage
from kemrp.models.chat import Request
from kemrp.models.local import LocalChat
from kemrp.prompts.workflow import endpoints_pattern
from tests.support import PIPES

pytest.importorskip("mistralrs", reason="the local runtime has no build for this platform")
SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


def ask(text, max_tokens=40, timeout=300, **fields):
    request = Request(messages=[HumanMessage(text)], temperature=0, max_tokens=max_tokens, timeout=timeout, **fields)
    return LocalChat(SMALLEST).complete(request, Usage())


def test_it_answers_from_several_threads():
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(ask, [f"What is the capital of {country}?" for country in ("France", "Italy", "Japan")])
    assert [re.search("Paris|Rome|Tokyo", reply.text)[0] for reply in replies] == ["Paris", "Rome", "Tokyo"]


def test_it_is_held_to_a_pattern():
    assert (
        ask("Choose.", pattern=endpoints_pattern(["a (b) + 比"])).text == '{"head": "a (b) + 比", "tail": "a (b) + 比"}'
    )


def test_a_reply_that_reaches_the_cap_is_marked_as_cut_off():
    assert ask("Tell a long story.", max_tokens=3).cut_off


def test_the_deadline_stops_it():
    with pytest.raises(ModelError, match="timed out"):
        ask("Tell a long story.", timeout=1e-6)


def test_a_prompt_past_its_context_is_an_error_that_says_so():
    with pytest.raises(ModelError, match=r"8,?192"):
        ask("7 " * 9000)


def test_it_drives_the_workflow_with_the_real_embedder(small_graph):
    findings = kemrp.Solver(f"local:{SMALLEST}", kg=small_graph, rounds=0).concepts(PIPES)
    assert findings.model == f"local:{SMALLEST}" and findings.keywords and findings.usage.output_tokens > 0
    assert findings.concepts[0] == "work rate"


def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a model's folder"):
        LocalChat(str(tmp_path))
