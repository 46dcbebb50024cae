"""The settings' variables, the loop of threads, child processes and the check of an address."""

import threading

import pytest

from kemrp.core.addresses import read_url
from kemrp.core.errors import InputError
from kemrp.core.processes import Child
from kemrp.core.settings import Settings
from kemrp.core.threads import as_they_end


def test_an_argument_beats_its_variable_and_a_blank_variable_is_not_set(monkeypatch):
    for name, value in {"ROUNDS": " 2 ", "MAX_GRADE": "5", "MODE": "  ", "EXTRA_BODY": '{"a": null}'}.items():
        monkeypatch.setenv(f"KEMRP_{name}", value)
    given = Settings.read(max_grade=6, rounds=None).model_dump(exclude_unset=True)
    assert given == {"rounds": 2, "max_grade": 6, "extra_body": {"a": None}}


@pytest.mark.parametrize("name", ["_env_file", "_secrets_dir", "_env_prefix"])
def test_the_settings_librarys_own_arguments_are_not_settings(name):
    with pytest.raises(InputError, match="Unknown setting"):
        Settings.read(**{name: "x"})


def test_threads_fill_their_room_and_leaving_the_loop_begins_no_more():
    begun, together = [], threading.Barrier(3)

    def work(number):
        begun.append(number)
        together.wait(60)
        return 1 / number

    outcomes = as_they_end(work, range(100), jobs=3)
    number, future = next(outcomes)
    outcomes.close()
    assert sorted(begun) == [0, 1, 2]
    assert isinstance(future.exception(), ZeroDivisionError) if number == 0 else future.result() == 1 / number


def test_a_child_answers_a_line_and_its_failure_is_named(tmp_path):
    (script := tmp_path / "echo.py").write_text("print(input(), flush=True); input(); raise SystemExit('no more')")
    child = Child(script)
    child.send({"a": "甲"})
    assert child.receive() == r'{"a": "\u7532"}' and child.is_running
    child.send(None)
    assert (child.receive(), child.failure()) == ("", "no more")


@pytest.mark.parametrize(
    "url",
    ["", "localhost:1", "ftp://a", "http://", "http://a:0", "http://a:x", "http://[", "http://a?k=1", "http://a\n/"],
)
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="--server must look like http://b"):
        read_url(url, "--server", "http://b")


@pytest.mark.parametrize(("variable", "advice"), [("", "no password or key"), ("KEY", "Put the key in KEY")])
def test_a_password_in_an_address_is_refused_and_not_repeated(variable, advice):
    with pytest.raises(InputError, match=advice) as caught:
        read_url("http://me:secret@a", "the base URL", "http://b", key_variable=variable)
    assert "secret" not in str(caught.value)
