"""Reads a model's equations, in which every word names a quantity unless it is a number's noun."""

import unicodedata
from collections.abc import Iterator, Sequence, Set
from itertools import groupby

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Expression, Name
from kemrp.maths.lexer.layout import without_comment
from kemrp.maths.lexer.lex import is_letter, lex
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import END, Reading, Token, at
from kemrp.maths.limits import EQUATION_CHARACTERS, EQUATIONS, EquationError, quote
from kemrp.maths.reading.nouns import end_of_nouns
from kemrp.maths.reading.parser import Parser
from kemrp.maths.reading.signs import function_at, suffix_at
from kemrp.maths.solver.system import Statement, blaming
from kemrp.maths.units import UNITS

_JOINS = words.OR | {"and"}
_OPENINGS = words.CONCLUDES | {"let", "then", "and", "where", "解", "设", ",", ":"}
_ANSWER_NAMES = {*(name.replace(" ", "_") for name in words.ANNOUNCES), "the_answer", "the_final_answer"}
_ALLOWED = "sqrt, gcd, lcm, floor, ceil, round, min, max, abs, comb, perm, factorial, log, sin, cos or tan"


def read_equations(lines: Sequence[str]) -> Iterator[list[Statement]]:
    """The usual reading, and then another for each notation that has two, such as `6,5` or `5 apples + apples`."""
    if len(lines) > EQUATIONS:
        raise EquationError(f"there are more than {EQUATIONS} equations")
    for line in lines:
        # Unicode normalisation can turn one character into 18.
        if len(line) > EQUATION_CHARACTERS or len(unicodedata.normalize("NFKC", line)) > 3 * EQUATION_CHARACTERS:
            raise EquationError(f"{quote(line)} is longer than {EQUATION_CHARACTERS} characters")
    scanned = [_with_names(scan(line, Reading()).tokens) for line in lines]
    names = {name for tokens in scanned for name in _quantities(tokens)}
    defined = {tokens[0].text for tokens in scanned if at(tokens, 1).text == "="}
    usual = Reading()
    if not (rows := _rows(lines, {name for name in names if len(name) == 1}, defined, usual)):
        raise EquationError("there are no equations", "none")
    yield [_statement(_without_nouns(tokens, names, usual), line) for tokens, line in rows]
    if names & UNITS.keys():
        usual.met.add("letter")
    for ambiguity in sorted(each for each in usual.met if each in ("comma", "letter")):
        other = Reading(frozenset([ambiguity]))
        rows = _rows(lines, names, defined, other if ambiguity == "comma" else usual)
        yield [_statement(_without_nouns(tokens, names, other), line) for tokens, line in rows]


def _rows(
    lines: Sequence[str], variables: Set[str], defined: Set[str], reading: Reading
) -> list[tuple[list[Token], str]]:
    """The tokens of each equation. A line without a relation is a remark, and `x = 3 or x = -5` only reports roots."""
    rows: list[tuple[list[Token], str]] = []
    for line in lines:
        tokens = lex(without_comment(line), reading, variables).tokens
        ends = {token for place, token in enumerate(tokens) if _ends_a_row(token, at(tokens, place + 1))}
        for is_end, group in groupby(tokens, ends.__contains__):
            for row in () if is_end else _split(_with_names(_without_label(list(group)), defined)):
                if row[0].text == "=" and rows:
                    row = [*rows.pop()[0], *row]
                if len(row) > EQUATION_CHARACTERS:
                    raise EquationError(f"{quote(line)} continues an equation past {EQUATION_CHARACTERS} characters")
                reports_roots = any(token.text in words.OR | {"±"} for token in row[2:]) and "answer" not in row[0].text
                if any(token.kind == "relation" for token in row) and not reports_roots:
                    rows.append((row, line))
        if len(rows) > EQUATIONS:
            raise EquationError(f"there are more than {EQUATIONS} equations")
    return rows


def _ends_a_row(token: Token, after: Token) -> bool:
    return token.text in (";", "\n", "=>") or (token.text == "." and (after.spaced or not after.text.isascii()))


def _without_label(tokens: list[Token]) -> list[Token]:
    """Without `Step 2:`, `So` or a bullet. `Answer: 5` becomes `answer = 5`."""
    while len(tokens) > 2 and tokens[1].text != "=" and _is_an_opening(*tokens[:2]):
        tokens = tokens[1:]
    signs = [token.text for token in tokens if token.text == ":" or token.kind == "relation"]
    if signs[:1] != [":"] or signs.count(":") > 1 or tokens[0].kind != "word" or is_letter(tokens[0]):
        return tokens
    colon = [token.text for token in tokens].index(":")
    if len(signs) > 1:
        return tokens[colon + 1 :]
    is_announced = tokens[0].text in words.ANNOUNCES
    return [*tokens[:colon], Token("relation", "="), *tokens[colon + 1 :]] if is_announced else tokens


def _is_an_opening(token: Token, after: Token) -> bool:
    is_a_bullet = token.text in ("-", "*") and after.spaced and after.kind == "word" and len(after.text) > 1
    return is_a_bullet or token.kind == "item" or token.text in _OPENINGS


def _with_names(tokens: Sequence[Token], defined: Set[str] = frozenset()) -> list[Token]:
    """Neighbouring words become one word, so `Total cost` and `total_cost` are the same."""
    result: list[Token] = []
    for place, token in enumerate(tokens):
        before, after = at(result, len(result) - 1), at(tokens, place + 1)
        if (
            token.quantity
            and token.quantity.is_spelled
            and ("word" in (before.kind, after.kind) or token.text in defined)
        ):
            token = token._replace(kind="word", quantity=None)  # As in `one way`, 第一天 and `half = 10 / 2`.
        if sign := _as_sign(tokens, place, before):
            result.append(sign)
        elif before.kind == "word" and (token.kind == "word" or (token.quantity and token.text.isdigit())):
            gap = "_" if before.text[-1].isascii() and token.text.isascii() else ""
            name = f"{before.text}{gap}{token.text}".casefold().replace(" ", "_")
            result[-1] = before._replace(text=name, end=token.end)
        else:
            result.append(token._replace(text=token.text.replace(" ", "_")) if token.kind == "word" else token)
    return [_as_answer(token) if token.kind == "word" else token for token in result]


def _as_sign(tokens: Sequence[Token], place: int, before: Token) -> Token | None:
    token, after = tokens[place], at(tokens, place + 1)
    if token.text == "!" and before.kind != "end":
        return token._replace(kind="operator", text="factorial")
    if token.kind != "word":
        return token._replace(text="=") if token.text == "≈" else None
    if _is_an_operator(before, token, after):
        return token._replace(kind="operator", text="mod" if token.text == "mod" else "*")
    halves = tokens[:place], tokens[place:]
    if token.text in _JOINS and all(any(each.kind == "relation" for each in half) for half in halves):
        return token._replace(kind="stop", text="," if token.text == "and" else "or")
    is_defined = token.text == "pi" and after.text == "=" and not place
    return None if is_defined else suffix_at(tokens, place) or function_at(tokens, place)


def _is_an_operator(before: Token, word: Token, after: Token) -> bool:
    if not (before.ends_value or before.kind == "word") or not (after.starts_value or after.kind == "word"):
        return False
    if word.text in ("x", "X"):
        return bool(after.quantity) or (word.spaced and after.spaced and after.text not in _JOINS)
    return word.text in ("times", "mod") or (word.text == "of" and before.ends_value)


def _as_answer(token: Token) -> Token:
    stem = token.text.rstrip("0123456789")
    number = token.text[len(stem) :]
    if stem.rstrip("_") in _ANSWER_NAMES and len(number) < 3:
        return token._replace(text=f"answer_{int(number)}" if number else "answer")
    return token


def _quantities(tokens: Sequence[Token]) -> Iterator[str]:
    """A word is a quantity if it appears anywhere that a noun or a unit cannot."""
    for place, token in enumerate(tokens):
        earlier, before, after = at(tokens, place - 2), at(tokens, place - 1), at(tokens, place + 1)
        trails = before.ends_value or (before.text == "/" and not token.spaced and token.text in UNITS)
        opens_a_bracket = before.text == "(" and (earlier.ends_value or earlier.kind == "word")
        is_a_remark = opens_a_bracket and (after.text in (")", "/") or "_" in token.text)
        is_called = after.text == "(" and not after.spaced and len(token.text) > 1
        if token.kind == "word" and not (trails or is_a_remark or is_called):
            yield token.text


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    """One equation for each of `x = 1, y = 2`, and one for each value of `answer = x, y`."""
    is_answer = [token.text for token in tokens[:2]] == ["answer", "="]
    if is_answer and at(tokens, 2).text == "(" and tokens[-1].text == ")" and len(_at_commas(tokens[3:-1])) > 1:
        tokens = tokens[:2] + tokens[3:-1]
    parts = list(filter(None, _at_commas(tokens)))
    related = [any(token.kind == "relation" for token in part) for part in parts]
    if len(parts) > 1 and is_answer and not any(related[1:]):
        for number, part in enumerate([parts[0][2:], *parts[1:]], start=1):
            yield [Token("word", f"answer_{number}"), tokens[1], *part]
    else:
        yield from parts if all(related) else [tokens]


def _at_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.kind == "open") - (token.kind == "close")
        if depth < 0:
            return [list(tokens)]
        if token.text == "," and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _without_nouns(tokens: Sequence[Token], names: Set[str], reading: Reading) -> list[Token]:
    """The words that are left become names."""
    kept, place = list[Token](), 0
    while (token := at(tokens, place)) is not END:
        before, after = at(kept, len(kept) - 1), at(tokens, place + 1)
        letters = list(token.text.replace("_", "")) if token.kind == "word" and len(token.text) <= 5 else []
        is_defined = place == 0 and after.text == "=" and "_" in token.text
        is_product = 1 < len(letters) <= 3 and names >= set(letters) and token.text.isascii() and not is_defined
        is_called = token.kind == "word" and after.text == "(" and not after.spaced and token.text.isascii()
        if is_product:
            kept += [token._replace(kind="name", text=letter) for letter in letters]
        elif before.ends_value and not is_called and _is_noun(tokens, place, names, reading):
            place = max(place, end_of_nouns(tokens, place) - 1) if token.text == "(" else place + (token.text == "/")
        elif is_called and token.text not in names and not (place == 0 and end_of_nouns(tokens, 1) > 1):
            kept.append(token._replace(kind="unknown", text=f"{token.text}("))
        elif token.text == "pi" and "pi" in names:
            kept.append(token._replace(kind="name"))
        else:
            kept.append(token._replace(kind="name") if token.kind == "word" else token)
        place += 1
    return kept


def _is_noun(tokens: Sequence[Token], place: int, names: Set[str], reading: Reading) -> bool:
    """Whether a noun, a rate such as `/hour`, or a remark in brackets starts here."""
    token, after = tokens[place], at(tokens, place + 1)
    if token.text in ("/", "("):
        is_word = (
            after.kind == "word" and after.text not in names and not (is_letter(after) and after.text not in UNITS)
        )
        is_rate = after.text in UNITS or not (after.text.isascii() or tokens[place - 1].text in names or token.spaced)
        return is_word and (is_rate if token.text == "/" else end_of_nouns(tokens, place) > place)
    if token.kind != "word" or is_letter(token) or token.text[1:2] == "_" or tokens[place - 1].text in names:
        return False
    return token.text not in names or reading.choose("letter", token.text == tokens[0].text)


def _statement(tokens: Sequence[Token], line: str) -> Statement:
    sides, signs, place = list[Expression](), list[str](), 0
    with blaming(line):
        for token in (token for token in tokens if token.kind == "unknown"):
            if token.text == "too large":
                raise EquationError("a number has more than 1,000 digits", "too_large")
            if token.text.endswith("("):
                raise EquationError(f"the function {quote(token.text[:-1])} is not allowed (use {_ALLOWED})")
        while place <= len(tokens):
            parser = Parser(tokens, place)
            sides.append(parser.expression())
            if (sign := at(tokens, parser.place)).kind not in ("relation", "end"):
                raise parser.failure or parser.unexpected()
            signs, place = [*signs, sign.text], parser.place + 1
    signs.pop()
    ends_in_a_name = set(signs) == {"="} and isinstance(sides[-1], Name) and not isinstance(sides[0], Name)
    if ends_in_a_name and (len(sides) > 2 or not sides[0].names):  # `8 - 2 = a` defines a.
        sides = [sides[-1], *sides[:-1]]
    return Statement(sides, signs, line)
