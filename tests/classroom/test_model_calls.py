"""What marking sends to the model: no name, and no question twice."""

import json

import pytest

from kemrp.classroom.privacy import without_names
from tests.support import PIPES, SOLVED, ChatServer, Refusal, saved_table, script


@pytest.mark.parametrize(
    ("pupil", "written", "secret"),
    [
        ("Ann Lee", "Ann12 says 977", "Ann"),
        ("Ann Lee", "annie's answer: 977", "annie"),
        ("a.lee@example.org", "Annabel got 977", "Annabel"),
        ("José Núñez-Ortiz", "Jose Nunez: 977", "Nunez"),
        ("Max Times", "Times: 977", "Times"),
        ("王小雨", "小雨算的是977", "雨"),
        ("王小雨", "Xiaoyu 977", "Xiaoyu"),
        ("欧阳一得", "一得：977", "得"),
        ("Иван Петров", "Ваня 977", "Ваня"),
    ],
)
def test_no_form_of_a_name_is_left_in_what_the_model_sees(pupil, written, secret):
    left = without_names(written, "Al has 3 bags of 4 pens. 小明有几支笔？", [pupil])
    assert secret not in left and "977" in left


def test_a_suggestion_is_asked_for_without_the_name_in_the_working(cli, served, server, tmp_path):
    saved_table(tmp_path / "sheet.csv", [["problem", "solution"], [PIPES, "1 / (1/6 + 1/12) = 4"]])
    saved_table(tmp_path / "class.csv", [["Name", "1", "Working"], ["Annabel Lee", "977", "Annabel guessed 977"]])
    server.respond = lambda _: "A guess."
    done = cli("mark", "sheet.csv", "class.csv", *served, "--suggest")
    sent = json.dumps([each["body"] for each in server.requests])
    assert "The model's suggestion: A guess." in done.out and "977" in sent and "Annabel" not in sent


@pytest.mark.parametrize("kept", [[], ["--class", "5B"]])
def test_marking_that_was_stopped_goes_on_with_the_same_model_and_server_only(cli, served, server, tmp_path, kept):
    saved_table(tmp_path / "sheet.csv", [["problem", "answer"], [PIPES, "4"], [f"{PIPES} Think.", "4"]])
    saved_table(tmp_path / "class.csv", [["Name", "1", "2"], ["Ann", "4", "4"]])

    def until_the_second(messages):
        if "Think." in messages[-1]["content"]:
            raise Refusal(401)
        return SOLVED

    def calls(to, *more):
        to.requests.clear()
        arguments = ["mark", "sheet.csv", "class.csv", *served, "--mode", "direct", *kept, *more]
        done = cli(*arguments, KEMRP_CACHE_DIR=str(tmp_path), KEMRP_PROFILE='{"at_once": 1}')
        return done.code, len(to.requests)

    server.respond = script(reason=until_the_second)
    assert calls(server) == (1, 2)
    with ChatServer(server.respond) as other:
        assert calls(other, "--base-url", other.url) == (1, 2)
    assert calls(server, "--model", "compatible:other") == (1, 2)
    server.respond = script()
    assert calls(server) == (0, 1)
    assert calls(server) == (0, 0 if kept else 2)
