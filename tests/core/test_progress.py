import logging
import time

from kemrp.cli.terminal import Progress, no_passing_lines
from kemrp.core.progress import waiting


def test_a_wait_reports_how_far_it_is_until_it_ends(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("kemrp"), "propagate", True)
    caplog.set_level(logging.INFO, "kemrp")
    with waiting("Copying") as wait:
        wait.done = "3 of 16"
        for _ in range(600):
            time.sleep(0 if caplog.messages else 0.05)
    assert caplog.messages[0] == "Copying: 3 of 16, 1 s"


def test_a_log_gets_a_few_lines_of_a_wait_and_none_for_one_problem_among_many(capsys):
    with no_passing_lines():
        for seconds in range(1, 40):
            for name, always in (("Loading", True), ("Writing", False)):
                fields = {"msg": f"{name} {seconds}", "passing": True, "seconds": seconds, "always": always}
                Progress().emit(logging.makeLogRecord(fields | {"levelno": logging.INFO}))
    assert capsys.readouterr().err.splitlines() == ["Loading 2", "Loading 15", "Loading 30"]
