"""What each column of a class file holds, whichever form or spreadsheet it comes from."""

import re
from collections.abc import Sequence

from kemrp.core.io.tables import Columns, header_key
from kemrp.problems.parts import Item

_NAME = re.compile(r"\b(?:name\d?|surname|pupil|student|learner|child)\b|姓名|名字|^学生$|^同学$", re.IGNORECASE)
_OTHER_IDENTITY = re.compile(r"e-?mail|username|学号|座号|邮箱", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"^(?:id|no\.?|timestamp|date|(?:start|completion|last modified) time|(?:total )?(?:score|points)|total|class"
    r"|quiz feedback|grade posted time|序号|提交答卷时间|提交时间|所用时间|来源|来源详情|来自ip|总分|班级|时间戳记)$"
    r"|^(?:points|feedback) - |\[(?:score|feedback)\]$",
    re.IGNORECASE,
)
_WORKING = re.compile(
    r"(?:show )?(?:your )?\b(?:working(?: out)?|work|steps|method)\b(?: for)?|(?:解题)?过程|步骤", re.I
)
_LABEL = re.compile(
    r"\s*(?:question|problem|q|第|题)? ?(\d{1,6}(?: ?[(（][a-h\d][)）]|[a-h]\b)?)题?(?:[)、．:：]|\.(?!\d)|\s*$)", re.I
)
_SHORTEST_BEGINNING, _LONGEST_NAME_HEADER = 12, 45


class Questions:
    """Finds the worksheet's question that a header, or a cell, names."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._by_id = {header_key(item.id): item.id for item in items}
        self._by_text: dict[str, list[str]] = {}
        for item in items:
            text = item.printed or (item.question.partition("\n(")[0] if item.options else item.question)
            self._by_text.setdefault(header_key(text), []).append(item.id)

    @property
    def headers(self) -> Columns:
        """Those by which the header row is told from a title above it."""
        some = self._items[:3]
        return {
            "Name": ["pupil", "student", "姓名", "学生"],
            "question": ["question id", "question number", "problem", "q", "题号", "题目"],
            "answer": ["response", "pupil answer", "student answer", "答案", "作答", "学生答案"],
            "working": ["work", "steps", "solution", "过程", "解题过程", "步骤"],
            "Timestamp": ["start time", "提交答卷时间"],
        } | {f"Q{item.id}": [f"question {item.id}", f"第{item.id}题"] for item in some if item.id[0].isdigit()}

    def by_text(self, header: str) -> str | None:
        """A form may number it in its own way, and may cut it short."""
        for key in dict.fromkeys([header_key(header), header_key(_LABEL.sub("", header, 1))]):
            ids = self._by_text.get(key, [])
            if not ids and len(key.encode()) >= _SHORTEST_BEGINNING:
                ids = [name for text, names in self._by_text.items() if key in text or text in key for name in names]
            if len(ids) == 1:
                return ids[0]
        return None

    def by_number(self, header: str) -> str | None:
        header = re.sub(r"\banswer\b|答案", "", header, flags=re.IGNORECASE)
        label = _LABEL.match(header)
        return self._by_id.get(header_key(header)) or (self._by_id.get(header_key(label[1])) if label else None)

    def in_columns(self, headers: Sequence[str]) -> dict[str, tuple[str, bool]]:
        """For each column that belongs to a question: the question's id, and whether the column holds working."""
        headers = [header for header in headers if not is_bookkeeping(header)]
        by_text = {header: found for header in headers if (found := self.by_text(header))}
        # 问卷星 counts the pupil's name as a question, so its numbers may not be the worksheet's.
        is_shifted = any(_LABEL.match(header) and is_name(header) for header in headers) or any(
            _LABEL.match(header) and self.by_number(header) != found for header, found in by_text.items()
        )
        columns, last = dict[str, tuple[str, bool]](), None
        for header in headers:
            is_working = header not in by_text and len(header) < _LONGEST_NAME_HEADER and bool(_WORKING.search(header))
            rest = _WORKING.sub("", re.sub(r" \(\d+\)$", "", header)).strip(" -_()（）:：") if is_working else header
            found = by_text.get(header) or (None if is_shifted or is_name(header) else self.by_number(rest))
            found = found or (last if is_working and not header_key(_LABEL.sub("", rest)) else None)
            if found and (found, is_working) not in columns.values():
                columns[header], last = (found, is_working), found
        return columns


def is_name(header: str) -> bool:
    return len(header) < _LONGEST_NAME_HEADER and bool(_NAME.search(header.replace("_", " ")))


def is_other_identity(header: str) -> bool:
    return len(header) < _LONGEST_NAME_HEADER and bool(_OTHER_IDENTITY.search(header))


def is_bookkeeping(header: str) -> bool:
    return bool(_BOOKKEEPING.search(header))
