"""What "Teach first" names, and when it says nothing."""

from kemrp import Diagnosis
from kemrp.classroom.marks import Answer, ClassMarks, Question, Ruling, score
from kemrp.classroom.reports.lessons import first_lesson
from kemrp.classroom.responses import Response
from kemrp.kg.concepts import Concept, ConceptGraph, Relation

EDGES = [Relation(head, "prerequisite", tail) for head, tail in [("add", "part"), ("part", "tax"), ("part", "tip")]]
GRAPH = ConceptGraph(map(Concept, ["add", "part", "tax", "tip"]), EDGES)
REFERENCE = {"working": "", "answer": "1", "equations": [], "doubt": "", "caveat": ""}


def lesson(wrong, pupils=10, rulings=(), **diagnosis):
    """`wrong` gives the pupils who missed the one question on each concept."""
    questions = [Question(id=name, text="", points=1, reference=REFERENCE, concept=name) for name in wrong]
    missed = Answer(Response("2"), Diagnosis(verdict="wrong", reason="", **diagnosis))
    right = Answer(Response("1"), Diagnosis(verdict="right", reason=""))
    answers = {str(n): {name: missed if n in wrong[name] else right for name in wrong} for n in range(pupils)}
    return first_lesson(ClassMarks("", "en", questions, score(questions, answers, rulings)), GRAPH)


def test_it_names_the_topic_with_its_pupils_and_not_a_prerequisite_that_nobody_missed():
    found = lesson({"tax": range(5), "tip": range(4)})
    assert (found.concept, found.pupils, found.answers, found.leads_to) == ("tax", list("01234"), 10, None)


def test_it_says_nothing_where_the_evidence_is_thin():
    assert lesson({"tax": range(2), "tip": range(2, 4)}) is None
    assert lesson({"tax": range(3)}, pupils=30) is None


def test_it_goes_down_to_a_prerequisite_only_if_the_same_pupils_missed_that_too():
    assert lesson({"tax": range(6), "add": range(3)})[::3] == ("add", "tax")
    assert lesson({"tax": range(6), "add": range(6, 9)}).concept == "tax"


def test_a_mistake_counts_for_another_concept_only_if_it_is_reproduced():
    found = lesson({"tax": range(4)}, concept="part", reproduced=True, misconception="takes 5% as 0.5")
    assert (found.concept, found.misconception) == ("part", "takes 5% as 0.5")
    assert lesson({"tax": range(4)}, concept="part").concept == "tax"


def test_it_follows_a_ruling():
    assert lesson({"tax": range(5), "tip": range(4)}, rulings=[Ruling("tax", "wrong 2", None, 1)]).concept == "tip"


def test_a_topic_that_the_teacher_did_not_give_is_called_a_guess():
    found = lesson({"tax": range(4)})
    assert "guessed" not in " ".join(found.reasons("en"))
    found.evidence[0].question.is_concept_guessed = True
    assert "guessed" in " ".join(found.reasons("en"))
