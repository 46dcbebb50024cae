import random
import tracemalloc
import zipfile
from datetime import datetime

import openpyxl
import pytest

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import NoHeaderError, read_table, read_text, write_table

COLUMNS = {"name": ["名称"], "grade": ["年级"]}


def read(tmp_path, content, encoding="utf-8", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode(encoding))
    return read_table(path, COLUMNS, ["name"], **options)


def cells(table):
    return [row.cells for row in table.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        "name,grade\n分数,3\n",
        "name,grade\r分数,3",
        "name\tgrade\r\n分数\t3\r\n",
        "name;grade\n分数;3\n;\n;\n",
        "名称，年级\n分数，3",
        "sep=|\nname|grade\n分数|3\n",
        "Our concepts, by grade\n\n NAME , Grade: ,\n\n 分数 , 3,\n   \n",
        "名称\n名称,年级\n分数,3\n",
        ',\n,"grade","name"\n, "3", "分数"\n',
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, content, encoding):
    assert cells(read(tmp_path, content, encoding)) == [{"name": "分数", "grade": "3"}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("圆的面积", "gbk"),
        ("动力×动力臂=阻力×阻力臂；右边一定时，动力与动力臂成反比。", "gbk"),
        ("Tom’s apples", "cp1252"),
        ("½ of 6 ÷ 2", "cp1252"),
        ("name,rule\ntotal cost,£5 and €3", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_short_text_is_decoded_rightly(tmp_path, text, encoding):
    (tmp_path / "short.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "short.txt") == text


def test_a_small_file_takes_little_memory(tmp_path):
    (tmp_path / "short.txt").write_text("short")
    tracemalloc.start()
    read_text(tmp_path / "short.txt")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < limits.FILE_BYTES / 10


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    table = read(tmp_path, 'sep=,\nTitle\nname,grade\n"two\nlines",1\n\nlast,2\n')
    assert [(row.number, row.cells["name"]) for row in table.rows] == [(3, "two\nlines"), (5, "last")]


def test_other_columns_are_kept(tmp_path):
    table = read(tmp_path, "Note,名称,Note,\nx,a\ny,b,z,stray\n")
    assert table.columns == ["Note", "name", "Note (2)", "column 4"]
    assert cells(table)[0] == {"Note": "x", "name": "a", "Note (2)": "", "column 4": ""}


def test_a_lone_column_keeps_unquoted_commas(tmp_path):
    assert cells(read(tmp_path, 'name\none, two\n"3, 4"\n')) == [{"name": "one, two"}, {"name": "3, 4"}]


def test_only_filled_rows_count_towards_the_limit(tmp_path):
    assert len(read(tmp_path, 'Title\nname,grade\n"a\nb",1\n , \n\nc,2\n,\n', max_rows=2).rows) == 2


def test_a_table_without_a_header(tmp_path):
    assert cells(read(tmp_path, "a, b, c;1\n", header=False)) == [{"name": "a, b, c", "grade": "1"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("title,year\na,1\n", "no column headed 'name' or '名称'. Row 1 has: 'title', 'year'"),
        ("name,grade\na,b,1\n", "row 2: more cells than the 2 columns"),
        ('name,grade\na,1\n"b,2\nc,3\n', "row 3: a quotation mark"),
        ("name,Name\na,b\n", "two columns are headed 'name'"),
        ("name\na\nb\nc\n", "the limit is 2"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, max_rows=2)


@pytest.mark.parametrize(("name", "message"), [("a.xlsx", "not a readable workbook"), ("a.xls", "save it as .xlsx")])
def test_an_unreadable_workbook_is_refused(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name, COLUMNS)


def test_a_workbook_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1_000_001)
    with pytest.raises(InputError, match="1 MB unpacked"):
        read_table(tmp_path / "big.xlsx", COLUMNS)


def test_a_workbook_is_read_as_shown_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in [[], [None, "名称", "年级"], [None, 0.1 + 0.2, 3.0], [], [None, datetime(2024, 1, 2), 0.25]]:
        sheet.append(row)
    sheet["C5"].number_format = "0%"
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", COLUMNS, ["name"])
    assert table.source.endswith("book.xlsx, sheet Data")
    assert table.rows == [(3, {"name": "0.3", "grade": "3"}), (5, {"name": "2024-01-02", "grade": "25%"})]
    with pytest.raises(NoHeaderError):
        read_table(tmp_path / "book.xlsx", {"problem": []}, ["problem"])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_any_text_comes_back_unchanged(tmp_path, suffix):
    chance = random.Random(0)
    pieces = [*"=+-@'\",;\t\n |a分\x1b，", "_x000D_", "name", "#N/A", "007"]
    rows = [["".join(chance.choices(pieces, k=chance.randint(0, 5))).strip() + "." for _ in "ab"] for _ in range(400)]
    write_table(tmp_path / f"out{suffix}", list(COLUMNS), rows)
    assert [list(row.values()) for row in cells(read_table(tmp_path / f"out{suffix}", COLUMNS))] == rows


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", "+1", "-x", "@a", -5, None]
    write_table(tmp_path / "out.csv", list("abcdef"), [row])
    assert (tmp_path / "out.csv").read_bytes() == "\ufeffa,b,c,d,e,f\r\n'=1+1,'+1,'-x,'@a,-5,\r\n".encode()
    write_table(tmp_path / "out.xlsx", list("abcdef"), [row])
    written = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in written] == list(zip(row, "ssssnn", strict=True))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.xlsx"
    write_table(path, ["name"], [["old"]])
    with pytest.raises(InputError, match="32,767"):
        write_table(path, ["name"], [["x" * 40_000]])
    assert cells(read_table(path, COLUMNS)) == [{"name": "old"}]
    assert list(tmp_path.iterdir()) == [path]
