import logging
import sys

import pytest

from kemrp.cli import main


@pytest.fixture
def kg_command(monkeypatch, tmp_path, capsys):
    """Runs `kemrp kg ...` in this process, in an empty folder, and gives the exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    log = logging.getLogger("kemrp")
    level = log.level
    for name in ("handlers", "propagate"):  # The command sets them; this puts them back afterwards.
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kemrp", "kg", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    yield run
    log.setLevel(level)
