import json
from pathlib import Path


def cases_in(name):
    return [json.loads(line) for line in (Path(__file__).parent / "cases" / name).read_bytes().splitlines()]
