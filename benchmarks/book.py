"""Whether the class book slows down as it fills: the same requests in a book of one assignment and in a full one.

python -m benchmarks.book
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from statistics import median

from starlette.testclient import TestClient

from kemrp import Solver
from kemrp.classroom.book.database import Book
from kemrp.classroom.book.entering import mark_into_book
from kemrp.classroom.book.worksheets import KeptSheet, Row, Sheet
from kemrp.classroom.marking import Marker
from kemrp.classroom.responses import Response, Responses
from kemrp.pages.site.access import teachers_token
from kemrp.pages.site.routes import site

PUPILS = 30
QUESTIONS = 20
STORY = "A coat costs ${} after a 15% discount. What was the original price?"
REQUESTS: dict[str, Callable[[TestClient], object]] = {
    "Open a class": lambda client: client.get("/classes/1").raise_for_status(),
    "Open an assignment": lambda client: client.get("/assignments/1").raise_for_status(),
    "Make a ruling, and show the page again": lambda client: client.post(
        "/assignments/1/rule", data={"question": "1", "pupil": "Pupil 0", "points": "0.5"}
    ).raise_for_status(),
    "Open the term's view": lambda client: client.get("/classes/1/term").raise_for_status(),
}


def filled_book(folder: str, solver: Solver, classes: int, assignments: int) -> TestClient:
    """A teacher's browser on a new book, in which every class has this many assignments."""
    os.environ["KEMRP_DATA_DIR"] = folder
    book, marker = Book(), Marker(solver._toolkit(), trust_key=True)
    numbers = range(1, QUESTIONS + 1)
    sheet = Sheet(rows=[Row(id=str(n), problem=STORY.format(17 * n), gold=str(20 * n)) for n in numbers])
    rng, responses = random.Random(0), Responses()
    for pupil in range(PUPILS):
        answers = {str(n): Response(f"{n * rng.choice([20, 20, 19.55, 14.45]):g}") for n in numbers}
        responses.by_pupil[f"Pupil {pupil}"] = answers
    for week in range(assignments):
        for number in range(classes):
            mark_into_book(book, f"Class {number}", f"Week {week}", KeptSheet(0, "Coats", sheet), responses, marker)
    print(f"{classes} classes of {assignments} assignments: {book.path.stat().st_size / 1e6:.1f} MB")
    client = TestClient(site(solver), "http://127.0.0.1", headers={"Referer": "http://127.0.0.1/assignments/1"})
    client.get(f"/?token={teachers_token(book)}")
    return client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=10)
    parser.add_argument("--assignments", type=int, default=40, help="for each class")
    parser.add_argument("--repeats", type=int, default=31)
    arguments, solver = parser.parse_args(), Solver()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        clients = filled_book(small, solver, 1, 1), filled_book(large, solver, arguments.classes, arguments.assignments)
        for name, request in REQUESTS.items():
            times: list[list[float]] = [[], []]
            for _ in range(arguments.repeats):
                for client, taken in zip(clients, times, strict=True):  # In turn, so that both meet the same load.
                    start = time.perf_counter()
                    request(client)
                    taken.append(1000 * (time.perf_counter() - start))
            one, full = map(median, times)
            print(f"{name}: {one:.0f} ms in the book of one, {full:.0f} ms in the full book; ratio {full / one:.2f}")


if __name__ == "__main__":
    main()
