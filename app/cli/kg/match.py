"""`kemrp kg match`."""

import json
from typing import Annotated

import typer

from kemrp.cli import options
from kemrp.cli.terminal import say
from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.language import detect_language

commands = typer.Typer()


@commands.command()
def match(
    keyword: Annotated[str, typer.Argument(help="A term, in English or Chinese.")],
    kg: options.Graph = None,
    max_grade: options.MaxGrade = None,
    as_json: options.AsJson = False,
) -> None:
    """List the concepts that a keyword matches, best first, and why.

    Example: kemrp kg match 公倍数
    """
    if not 0 < len(keyword := keyword.encode(errors="replace").decode().strip()) <= limits.PROBLEM_CHARACTERS:
        raise InputError(f"A keyword needs 1 to {limits.PROBLEM_CHARACTERS:,} characters.")
    from kemrp.core.settings import Settings
    from kemrp.nodes.resources import Resources

    settings = Settings.read(kg=kg, max_grade=max_grade)
    retriever = Resources(settings).retriever(detect_language(keyword), settings.max_grade)
    matches, concepts = retriever.match_keyword(keyword), retriever.graph.concepts
    if as_json:
        records = [
            {
                "name": found.name,
                "aliases": concepts[found.name].aliases,
                "score": round(found.score, 4),
                "why": found.why,
            }
            for found in matches
        ]
        say(json.dumps(records, ensure_ascii=False))
    else:
        say("\n".join(f"{found.score:.2f}  {found.name}  ({found.why})" for found in matches) or "No concept matches.")
