import ast
from pathlib import Path

import kemrp.maths


def test_regular_expressions_over_mathematics_are_in_the_lexer_alone():
    folder = Path(kemrp.maths.__file__).parent

    def imports_re(path):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        return any(alias.name == "re" for node in nodes if isinstance(node, ast.Import) for alias in node.names)

    assert {path.parent.name for path in folder.rglob("*.py") if imports_re(path)} == {"lexer"}
