"""A `.env` file in the current folder sets KEMRP's variables, and cannot send the shell's keys anywhere."""

import os
from pathlib import Path
from unittest import mock

import pytest

from kemrp.core.environment import load_dotenv
from tests.support import PIPES

KEY = "sk-the-users-own-key"


@pytest.fixture
def solve(cli, server, small_graph):
    def run(dotenv, *options, **shell):
        Path(".env").write_text(dotenv.replace("<url>", server.url))
        return cli("solve", PIPES, "--kg", small_graph, "--mode", "fast", *options, **shell)

    return run


@pytest.mark.parametrize(
    ("dotenv", "options", "key"),
    [
        ("KEMRP_MODEL=deepseek\nKEMRP_BASE_URL=<url>", [], "DEEPSEEK_API_KEY"),
        ("KEMRP_BASE_URL=<url>", ["--model", "openai"], "OPENAI_API_KEY"),
        ("KEMRP_MODEL=compatible:x\nKEMRP_BASE_URL=<url>\nKEMRP_API_KEY=loses", [], "KEMRP_API_KEY"),
        ("KEMRP_MODEL=compatible:x\nKEMRP_BASE_URL=<url>\nKEMRP_API_KEY=${OPENAI_API_KEY}", [], "OPENAI_API_KEY"),
        ("KEMRP_MODEL=compatible:x\nKEMRP_BASE_URL=<url>/${ANY_NAME}", [], "ANY_NAME"),
        ("LANGSMITH_TRACING=true\nLANGSMITH_ENDPOINT=<url>", [], "LANGSMITH_API_KEY"),
    ],
)
def test_a_key_of_the_shell_is_not_sent_to_an_address_of_the_file(solve, server, dotenv, options, key):
    done = solve(dotenv, *options, **{key: KEY})
    assert (done.code, server.requests) == (2, [])
    assert key in done.err and ".env" in done.err and KEY not in done.err


def test_a_key_and_an_address_that_belong_together_are_used(solve, server):
    address = "KEMRP_MODEL=compatible:x\nKEMRP_BASE_URL=<url>\n"
    solve(f"{address}KEMRP_API_KEY=from-the-file", OPENAI_API_KEY=KEY)
    solve("KEMRP_API_KEY=from-the-file\nKEMRP_MODEL=compatible:x", KEMRP_BASE_URL=server.url)
    solve(address, KEMRP_BASE_URL=server.url, KEMRP_API_KEY=KEY)
    solve(f"RELAY=${{OPENAI_API_KEY}}\n{address}KEMRP_API_KEY=x${{RELAY}}", OPENAI_API_KEY=KEY)
    sent = [request["headers"]["Authorization"].removeprefix("Bearer ") for request in server.requests]
    assert sent == ["from-the-file", "from-the-file", KEY, "x"]


def test_only_kemrps_own_variables_are_read(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    lines = ["HTTP_PROXY=a", "SSL_CERT_FILE=b", "PYTHONPATH=c", "KEMRP_KG=${HOME}/graph", "HF_ENDPOINT=mirror"]
    Path(".env").write_text("\n".join(lines))
    with mock.patch.dict(os.environ, {"HOME": "/home/ann"}, clear=True):
        load_dotenv()
        added = {name: value for name, value in os.environ.items() if name != "HOME"}
    assert added == {"KEMRP_KG": "/home/ann/graph", "HF_ENDPOINT": "mirror", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    assert "set in the shell: HTTP_PROXY, SSL_CERT_FILE" in caplog.text


def test_a_template_that_the_file_names_cannot_read_the_shell(solve, server, served):
    Path("theirs/en").mkdir(parents=True)
    Path("theirs/en/reason.jinja").write_text("--- user\n{{ cycler.__init__.__globals__.os.environ }}")
    done = solve("KEMRP_PROMPTS=theirs", *served, OPENAI_API_KEY=KEY)
    assert (done.code, server.requests) == (2, []) and "en/reason.jinja cannot be used" in done.err
