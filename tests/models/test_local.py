"""The smallest real chat model. It is too weak to solve anything, so these prove the runtime, not accuracy."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage

import kemrp
from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.solution import Usage
from kemrp.models import local
from kemrp.models.chat import Request
from kemrp.models.downloads import hub
from kemrp.models.downloads.weights import find_weights
from kemrp.models.local import LocalChat
from kemrp.models.runtimes import conversion, llama, llama_server
from kemrp.prompts.workflow import ENDPOINTS, INDEPENDENT_SMALL, PICK_OPTION
from tests.support import PIPES

pytestmark = pytest.mark.slow
pytest.importorskip("xllamacpp", reason="the local runtime has no build for this platform")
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


def test_replies_that_outgrow_their_shared_context_are_written_again_with_room(monkeypatch):
    for module in (llama, llama_server):
        monkeypatch.setattr(module, "CONTEXT", 512)
    monkeypatch.setattr(llama, "_USUAL_REPLY", 1)
    monkeypatch.setattr(local, "_loaded", {})
    numbers = " ".join(map(str, range(100, 140)))
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: ask("Count.", max_tokens=200, pattern=numbers), range(4)))
    assert [reply.text for reply in replies] == [numbers] * 4 and runtime()._has_overflowed


def test_line_separators_of_other_kinds_pass_through():
    assert ask("a\u2028b\x85c", pattern="a\u2028b\x85c").text == "a\u2028b\x85c"


def test_its_server_wants_the_key_and_is_started_again_after_it_died():
    server = runtime().server
    assert server.url.startswith("http://127.0.0.1:")
    assert httpx.post(f"{server.url}/completion", json={"prompt": "a"}, trust_env=False).status_code == 401
    server.process.kill()
    server.process.wait()
    assert "Paris" in ask("What is the capital of France?").text


def test_its_server_does_not_outlive_a_killed_program():
    code = f"from kemrp.models.local import LocalChat; LocalChat({SMALLEST!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-P", "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        (server,) = psutil.Process(program.pid).children()
        program.kill()
    assert not psutil.wait_procs([server], timeout=10)[1] or server.status() == psutil.STATUS_ZOMBIE


def test_a_gguf_file_loads_and_a_broken_one_is_named(tmp_path):
    path = find_weights(SMALLEST).path
    assert "Paris" in ask("What is the capital of France?", model=str(path)).text
    (broken := tmp_path / "broken.gguf").write_bytes(path.read_bytes()[:3_000_000])
    with pytest.raises(AccessError, match=r"Could not load .*broken\.gguf: .*(corrupted|incomplete)"):
        LocalChat(str(broken))
    broken.write_text("<html>")
    with pytest.raises(InputError, match="not a GGUF file"):
        LocalChat(str(broken))


def test_a_copy_that_was_stopped_is_never_taken_for_a_whole_one(tmp_path, monkeypatch):
    def stopped(_, draft):
        draft.write_bytes(b"GGUF")
        raise KeyboardInterrupt

    whole = find_weights(SMALLEST).path.read_bytes()
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(conversion, "convert", stopped)
        find_weights(SMALLEST)
    assert find_weights(SMALLEST).path.read_bytes() == whole


def test_a_folder_of_another_architecture_still_loads(tmp_path):
    pytest.importorskip("mistralrs", reason="that runtime has no build for this platform")
    for file in hub.model_folder(SMALLEST).iterdir():
        (tmp_path / file.name).symlink_to(file)
    config = json.loads((tmp_path / "config.json").read_bytes())
    (tmp_path / "config.json").unlink()
    as_mistral = {"model_type": "mistral", "architectures": ["MistralForCausalLM"]}  # The same layers, by another name.
    (tmp_path / "config.json").write_text(json.dumps(config | as_mistral))
    assert "Paris" in ask("What is the capital of France?", model=str(tmp_path)).text
    assert find_weights(str(tmp_path)).path.is_dir()
