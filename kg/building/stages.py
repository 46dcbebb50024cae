"""Building a graph from problems, as in the paper's Appendix A: extract, keep the math terms, relate, verify."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import networkx as nx
from langchain_core.embeddings import Embeddings

from kemrp.core.errors import KemrpError
from kemrp.core.io.tables import write_table
from kemrp.core.language import Language, detect_language
from kemrp.kg.building.pairing import MOST_KEYWORDS, Term, gather_terms, propose_pairs
from kemrp.kg.building.questions import Asker, Subject
from kemrp.kg.concepts import Concept, ConceptGraph, Relation, RelationKind, fold
from kemrp.kg.files.exporting import refuse_overwrite, require_folder, save_graph
from kemrp.prompts.building import DIRECTED, RELATE, TERM, VERIFY, Proposal
from kemrp.prompts.workflow import EXTRACT

JOURNAL = "build-replies.jsonl"
REPORT = "build-report.csv"
# Outcomes in the report.
_KEPT = "kept"
_FAILED = "no usable reply"
_log = logging.getLogger("kemrp")


@dataclass
class _Triple:
    head: Term
    relation: str
    tail: Term
    outcome: str = _KEPT


def calls_per_keyword(partners: int) -> int:
    """One to judge it, and for each partner one to propose a relation and one to verify it."""
    return 1 + 2 * partners


def most_calls(problems: int, partners: int) -> int:
    return problems + problems * MOST_KEYWORDS * calls_per_keyword(partners)


def check_folder(out: Path, *, overwrite: bool) -> None:
    """Refuse before any call is paid for. A finished graph may have been edited since, so it is not replaced."""
    require_folder(out)
    if out.is_dir() and not overwrite:
        refuse_overwrite(out)


def build_graph(
    problems: Sequence[str], out: Path, asker: Asker, embedder: Embeddings, *, partners: int, min_count: int
) -> dict[str, int]:
    """Write the graph and its report to the folder `out`, and count what each stage left."""
    language = Counter(map(detect_language, problems)).most_common(1)[0][0]
    keywords = _extract(problems, asker)
    common = [term for term in keywords if len(term.problems) >= min_count]
    _log.info("Keywords: %d, so at most %d more calls.", len(common), len(common) * calls_per_keyword(partners))
    outcomes = dict.fromkeys(keywords, "too rare") | _judge(common, language, asker)
    terms = [term for term in keywords if outcomes[term] == _KEPT]
    triples = _relate(propose_pairs(terms, partners, embedder), language, asker)
    proposed = [triple for triple in triples if triple.outcome == _KEPT]
    _verify(proposed, language, asker)
    verified = [triple for triple in proposed if triple.outcome == _KEPT]
    graph = _join(terms, verified)

    rows = [[term.name, "", "", len(term.problems), outcome] for term, outcome in outcomes.items()]
    rows += [
        [one.head.name, one.relation, one.tail.name, len(one.head.problems & one.tail.problems), one.outcome]
        for one in triples
    ]
    write_table(out / REPORT, ["term", "relation", "other term", "problems", "outcome"], rows)
    if not terms:
        raise KemrpError(f"No math term was kept, so no graph was written. {out / REPORT} lists the keywords.")
    save_graph(graph, out, overwrite=True)
    return {
        "problems": len(problems),
        "keywords": len(keywords),
        "terms": len(terms),
        "pairs": len(triples),
        "proposed": len(proposed),
        "verified": len(verified),
        "concepts": len(graph.concepts),
        "relations": len(graph.relations),
    }


def _extract(problems: Sequence[str], asker: Asker) -> list[Term]:
    subjects = [Subject(detect_language(problem), {"problem": problem}) for problem in problems]
    replies = asker.ask_all("1/4 Extracting keywords", EXTRACT, subjects)
    return gather_terms(reply.keywords for reply in replies if reply)


def _judge(terms: Sequence[Term], language: Language, asker: Asker) -> dict[Term, str]:
    subjects = [Subject(language, {"term": term.name}) for term in terms]
    replies = asker.ask_all("2/4 Keeping the math terms", TERM, subjects)
    return {
        term: _FAILED if reply is None else _KEPT if reply.judge else "not a math term"
        for term, reply in zip(terms, replies, strict=True)
    }


def _relate(pairs: Sequence[tuple[Term, Term]], language: Language, asker: Asker) -> list[_Triple]:
    # Asked in the order of their names, so that more problems do not turn an answered pair into a new question.
    names = (sorted(term.name for term in pair) for pair in pairs)
    subjects = [Subject(language, {"first": one, "second": other}, (one, other)) for one, other in names]
    replies = asker.ask_all("3/4 Proposing relations", RELATE, subjects)
    return [_triple(*pair, reply) for pair, reply in zip(pairs, replies, strict=True)]


def _triple(first: Term, second: Term, reply: Proposal | None) -> _Triple:
    if reply is None or reply.relation == "none":
        return _Triple(first, "", second, "no relation" if reply else _FAILED)
    if reply.relation not in DIRECTED or fold(reply.head) == fold(first.name):
        return _Triple(first, reply.relation, second)
    if fold(reply.head) == fold(second.name):
        return _Triple(second, reply.relation, first)
    return _Triple(first, reply.relation, second, "no direction given")


def _verify(triples: Sequence[_Triple], language: Language, asker: Asker) -> None:
    subjects = []
    for triple in triples:
        ends = [triple.head.name, triple.tail.name]
        head, tail = ends if triple.relation in DIRECTED else sorted(ends)
        subjects.append(Subject(language, {"head": head, "relation": triple.relation, "tail": tail}))
    for triple, reply in zip(triples, asker.ask_all("4/4 Verifying triples", VERIFY, subjects), strict=True):
        triple.outcome = _FAILED if reply is None else _KEPT if reply.judge else "failed verification"


def _join(terms: Sequence[Term], triples: Sequence[_Triple]) -> ConceptGraph:
    """The graph, with aliases folded. A triple that cannot go in gets the reason as its outcome."""
    aliases = {term.name: list(term.aliases) for term in terms}
    owners = {name: name for name in aliases}
    merged: set[str] = set()
    for triple in (triple for triple in triples if triple.relation == "alias"):
        head, tail = triple.head.name, triple.tail.name
        # No alias of an alias: a chain of near synonyms would merge distinct concepts.
        if head in aliases and tail not in merged:
            aliases[head] += [tail, *aliases.pop(tail)]
            owners[tail] = head
            merged |= {head, tail}
        else:
            triple.outcome = "alias of an alias"
    relations: dict[frozenset[str], Relation] = {}
    order: nx.DiGraph[str] = nx.DiGraph()
    order.add_nodes_from(aliases)
    for triple in (triple for triple in triples if triple.relation != "alias"):
        head, tail = owners[triple.head.name], owners[triple.tail.name]
        if head == tail or frozenset((head, tail)) in relations:
            triple.outcome = "repeated under an alias"
        elif triple.relation in DIRECTED and nx.has_path(order, tail, head):
            triple.outcome = "would close a cycle"
        else:
            relations[frozenset((head, tail))] = Relation(head, cast(RelationKind, triple.relation), tail)
            if triple.relation in DIRECTED:
                order.add_edge(head, tail)
    return ConceptGraph((Concept(name, tuple(others)) for name, others in aliases.items()), relations.values())
