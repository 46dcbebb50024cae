"""The Chinese graph read by grade, and wordings that must not mislead."""

import pytest

from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.phrases import Wordings


@pytest.fixture(scope="module")
def graph():
    return load_graph("zh")


@pytest.fixture(scope="module")
def wordings(graph):
    return Wordings(graph)


def test_no_prerequisite_is_taught_in_a_later_grade(graph):
    grade = {name: concept.grade for name, concept in graph.concepts.items()}
    assert [
        edge for edge in graph.relations if edge.relation == "prerequisite" and grade[edge.head] > grade[edge.tail]
    ] == []


@pytest.mark.parametrize("grade", range(1, 9))
def test_part_taught_by_a_grade_has_no_isolated_concept(graph, grade):
    part = graph.up_to_grade(grade)
    assert [name for name in part.concepts if not part.neighbours(name)] == []


@pytest.mark.parametrize(
    ("concept", "related", "unrelated"),
    [
        ("年、月、日", "一年有几个小月？", "小月有18张邮票。"),
        ("成数", "今年比去年增产两成。", "今年增产40吨，提前完成了任务。"),
        ("利息", "把2000元存三年定期。", "要在规定期限内做完900个零件。"),
        ("中位数", "求这组数据的中位数。", "其中数学书有30本。"),
        ("队伍行进问题", "通讯员从队尾赶到队首。", "从队尾数，小明是第6个。"),
        ("量率对应", "第一天看了全书的1/4，第二天看了35页，还剩40页。", "第一天看了20页，第二天看了35页，还剩45页。"),
        ("求一倍数问题", "鸡有36只，是鸭的3倍。", "鸭有12只，鸡是鸭的3倍。"),
        ("连比问题", "甲:乙=2:3，乙:丙=4:5。", "甲乙共31人，乙丙共37人。"),
        ("还原问题", "用去一半多3米，还剩10米。", "一个数的3倍比它的一半多25。"),
    ],
)
def test_wording_points_only_to_a_related_problem(wordings, concept, related, unrelated):
    assert concept in {phrase.concept for phrase in wordings.find(related)}
    assert concept not in {phrase.concept for phrase in wordings.find(unrelated)}
