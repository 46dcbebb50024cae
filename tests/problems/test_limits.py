"""A small file that unpacks into too much is refused, and the limit is named."""

import zipfile
import zlib

import pytest

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.problems.reader import read_file


def one_page(stream, filters):
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d/Filter[%s]>>\nstream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(stream), b"/FlateDecode" * filters, stream)


@pytest.mark.parametrize(("filters", "limit"), [(1, "FILE_BYTES"), (2, "PDF_MEMORY_BYTES")])
def test_a_pdf_that_unpacks_past_the_limit(tmp_path, monkeypatch, filters, limit):
    monkeypatch.setattr(limits, limit, 50_000_000)
    packer = zlib.compressobj(1)
    stream = b"".join(packer.compress(b" " * 10**7) for _ in range(20)) + packer.flush()
    (tmp_path / "a.pdf").write_bytes(one_page(stream if filters == 1 else zlib.compress(stream), filters))
    with pytest.raises(InputError, match="the limit is 50 MB"):
        read_file(tmp_path / "a.pdf")


def test_a_word_file_of_three_million_paragraphs(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", b'<w:document xmlns:w="w">' + b"<w:p/>" * 3_000_000 + b"</w:document>")
    with pytest.raises(InputError, match="too many paragraphs: the limit is 100,000"):
        read_file(tmp_path / "a.docx")
