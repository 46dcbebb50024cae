"""The smallest real chat model. It is too weak to solve anything, so these prove the runtime, not accuracy."""

import filecmp
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage

import kemrp
from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.solution import Usage
from kemrp.models.chat import Request
from kemrp.models.downloads.weights import find_weights
from kemrp.models.local import LocalChat
from kemrp.models.runtimes import conversion
from kemrp.prompts.workflow import ENDPOINTS, INDEPENDENT_SMALL, PICK_OPTION
from tests.support import PIPES

pytestmark = pytest.mark.slow
SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


def ask(text, max_tokens=40, timeout=300, model=SMALLEST, temperature=0, **fields):
    request = Request(
        messages=[HumanMessage(text)], temperature=temperature, max_tokens=max_tokens, timeout=timeout, **fields
    )
    return LocalChat(model).complete(request, Usage())


def test_it_answers_from_several_threads():
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(ask, [f"What is the capital of {country}?" for country in ("France", "Italy", "Japan")])
    assert [re.search("Paris|Rome|Tokyo", reply.text)[0] for reply in replies] == ["Paris", "Rome", "Tokyo"]


def test_its_reply_matches_a_pattern():
    pattern = ENDPOINTS.pattern_for("en", ["a (b) + 比"])
    assert ask("Choose.", pattern=pattern).text == '{"head": "a (b) + 比", "tail": "a (b) + 比"}'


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


def request_for(text, max_tokens=40):
    return Request(messages=[HumanMessage(text)], temperature=0, max_tokens=max_tokens, timeout=300)


def runtime():
    return LocalChat(SMALLEST).model.runtime


def test_a_short_reply_ends_while_a_long_one_is_still_being_written():
    long = runtime().write(request_for("Tell a long story.", 120))
    assert next(long).finish_reason is None
    assert "Paris" in ask("What is the capital of France?").text
    assert list(long)[-1].output_tokens > 40


def test_callbacks_get_each_token():
    class Tokens(BaseCallbackHandler, list):
        def on_llm_new_token(self, token, **_):
            self.append(token)

    tokens = Tokens(["<"])
    reply = LocalChat(SMALLEST).model.invoke(
        "Count.", {"callbacks": [tokens]}, temperature=0, max_tokens=9, timeout=300
    )
    assert "".join(tokens) == f"<{reply.text}" and len(tokens) > 5


@pytest.mark.parametrize("pattern", [INDEPENDENT_SMALL.pattern, PICK_OPTION.pattern_for("zh", "abc")])
def test_the_runtime_reads_the_workflows_patterns(pattern):
    reply = ask("What is 6 / 2?", max_tokens=10, pattern=pattern)
    assert reply.text and (reply.cut_off or re.fullmatch(pattern, reply.text))


def test_a_loop_is_stopped_long_before_the_cap():
    reply = ask("Go on.", max_tokens=2000, pattern="(again and ){900}")
    assert reply.cut_off and reply.finish_reason == "runaway" and len(reply.text) < 400


def test_a_seed_repeats_a_sample():
    first, again, other = (ask("Tell a story.", max_tokens=12, temperature=1.5, seed=seed).text for seed in (1, 1, 2))
    assert first == again != other


def test_thinking_is_refused_where_the_model_has_none():
    with pytest.raises(InputError, match="leave out --think"):
        ask("1 + 1", think=True)


def test_more_replies_than_the_cache_holds_all_come_whole():
    counts = [" ".join(map(str, range(100, last))) for last in [*range(101, 118), 230]]
    with ThreadPoolExecutor(len(counts)) as pool:
        replies = pool.map(lambda numbers: ask("Count.", max_tokens=600, pattern=numbers), reversed(counts))
    assert [reply.text for reply in replies] == counts[::-1]


def test_a_pattern_that_cannot_be_read_fails_that_request_alone():
    with pytest.raises(ModelError, match="pattern cannot be read"):
        ask("Choose.", pattern="(")
    assert ask("Choose.", pattern="a/b").text == "a/b"


def test_line_separators_of_other_kinds_pass_through():
    assert ask("a\u2028b\x85c", pattern="a\u2028b\x85c").text == "a\u2028b\x85c"


def test_its_process_sends_no_telemetry_and_is_started_again_after_it_died():
    process = runtime().worker.process
    assert psutil.Process(process.pid).environ()["ORT_DISABLE_TELEMETRY"] == "1"
    pieces = runtime().write(request_for("Tell a long story.", 2000))
    next(pieces)
    process.kill()
    with pytest.raises(ModelError, match="process ended: killed"):
        list(pieces)
    assert "Paris" in ask("What is the capital of France?").text


def test_its_process_does_not_outlive_a_killed_program():
    code = f"from kemrp.models.local import LocalChat; LocalChat({SMALLEST!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-P", "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        (worker,) = psutil.Process(program.pid).children()
        program.kill()
    assert not psutil.wait_procs([worker], timeout=10)[1] or worker.status() == psutil.STATUS_ZOMBIE


def test_a_copy_that_was_stopped_is_never_taken_for_a_whole_one_and_a_damaged_one_is_named(tmp_path, monkeypatch):
    def stopped(_, draft):
        draft.mkdir()
        raise KeyboardInterrupt

    whole = find_weights(SMALLEST).path / "weights.bin"
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(conversion, "convert", stopped)
        find_weights(SMALLEST)
    copy = find_weights(SMALLEST).path
    assert filecmp.cmp(copy / "weights.bin", whole, shallow=False)
    (copy / "weights.bin").write_bytes(b"cut")
    with pytest.raises(AccessError, match=f"If damaged, delete {re.escape(str(copy))}"):
        LocalChat(SMALLEST)
