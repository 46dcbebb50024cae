"""How a file names its columns and relations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from kemrp.core.errors import InputError
from kemrp.core.io.tables import Columns, header_key
from kemrp.kg.files.faults import did_you_mean, nearest

CONCEPT_HEADERS: Columns = {
    "name": ["concept", "concept name", "topic", "label", "名称", "概念", "概念名称", "知识点", "知识点名称"],
    "id": ["uuid"],
    "aliases": ["alias", "synonyms", "别名", "同义词"],
    "grade": ["year", "year group", "grade level", "年级"],
    "rule": ["rules", "definition", "description", "规则", "公式", "定义", "说明"],
    "cues": ["cue", "线索", "提示词", "关键词"],
    "example": ["examples", "例题", "示例"],
    "equations": ["equation", "方程", "算式"],
    "prerequisites": ["prerequisite", "requires", "depends on", "前置知识", "先修知识"],
    "mistakes": [],
    "problems": [],
}
PROBLEM_HEADERS: Columns = {
    "concept": ["topic", "知识点", "概念"],
    "level": ["difficulty", "难度"],
    "problem": ["question", "story", "题目"],
    "steps": ["solution", "working", "步骤", "解答", "解题过程"],
    "answer": ["答案"],
    "vary": ["bounds", "变化范围"],
}
MISTAKE_HEADERS: Columns = {
    "concept": ["topic", "知识点", "概念"],
    "name": ["mistake", "misconception", "名称", "错误", "错因"],
    "right": ["right formula", "正确算式"],
    "wrong": ["wrong formula", "错误算式"],
    "explanation": ["解释", "说明"],
    "remedy": ["对策", "纠正"],
    "example": ["例题"],
    "right_answer": ["正确答案"],
    "wrong_answer": ["错误答案"],
}
RELATION_HEADERS: Columns = {
    "head": ["source", "from", "subject", "头", "头实体", "起点"],
    "relation": ["relationship", "predicate", "type", "label", "关系", "关系类型"],
    "tail": ["target", "to", "object", "尾", "尾实体", "终点"],
}
_RELATION_NAMES = {
    "prerequisite": ["prerequisite of", "前置", "前驱", "先修", "前提"],
    "composition": ["part of", "is part of", "组成", "属于"],
    "related": ["related to", "相关", "关联"],
    "alias": ["synonym", "别名", "同义"],
}
_KINDS = {header_key(name): kind for kind, names in _RELATION_NAMES.items() for name in (kind, *names)}
RELATION_KINDS = tuple(_RELATION_NAMES)


@dataclass(frozen=True)
class Dialect:
    """The default is KEMRP's own format."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Our field, and the file's column for it."""
    relations: Mapping[str, str] = field(default_factory=dict)
    """The file's relation, or `*` for all others, and ours: a kind, `KIND:reverse` or `skip`."""
    where: Mapping[str, str] = field(default_factory=dict)
    """A column, and the value that a row must have there."""
    reverse: bool = False
    header: bool = True
    underscores_as_spaces: bool = False

    def __post_init__(self) -> None:
        fields = [*CONCEPT_HEADERS, *RELATION_HEADERS]
        for name in self.columns:
            if name not in fields:
                raise InputError(f"Unknown field {name!r}. The fields are: {', '.join(fields)}.")
        for ours in self.relations.values():
            if ours != "skip" and ours.removesuffix(":reverse") not in RELATION_KINDS:
                raise InputError(
                    f"Unknown relation {ours!r}: use {', '.join(RELATION_KINDS)} (each may end in :reverse) or skip."
                    + did_you_mean(nearest(ours, RELATION_KINDS))
                )

    def headers(self, known: Columns) -> dict[str, Sequence[str]]:
        """The known columns, each under the one header that was chosen for it, if any."""
        taken = {header_key(header) for name, header in self.columns.items() if name in known}
        return {
            self.columns.get(name, name): []
            if name in self.columns
            else [header for header in others if header_key(header) not in taken]
            for name, others in known.items()
            if name in self.columns or name not in taken
        }

    def meaning(self, relation: str) -> tuple[str, bool] | None:
        """Our kind for the file's relation, and whether its ends are to be swapped."""
        key = header_key(relation)
        named = (ours for theirs, ours in self.relations.items() if theirs != "*" and header_key(theirs) == key)
        ours = next(named, None) or _KINDS.get(key) or self.relations.get("*")
        return (ours.removesuffix(":reverse"), ours.endswith(":reverse") != self.reverse) if ours else None


def read_pairs(option: str, pairs: Iterable[str]) -> dict[str, str]:
    """`A=B` and `A,B=C`, as they are typed after an option.

    >>> read_pairs("--relation", ["needs,after=prerequisite"])
    {'needs': 'prerequisite', 'after': 'prerequisite'}
    """
    read: dict[str, str] = {}
    for pair in pairs:
        keys, equals, value = pair.partition("=")
        if not (equals and keys.strip() and value.strip()):
            raise InputError(f"{option} takes two names joined by '=', not {pair!r}.")
        read |= {key.strip(): value.strip() for key in keys.split(",")}
    return read
