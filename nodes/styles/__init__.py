"""Styles: how a solution is asked for, read and tried again."""

from kemrp.core.settings import StyleName
from kemrp.nodes.styles.equations_json import EquationsJson
from kemrp.nodes.styles.paper_json import PaperJson
from kemrp.nodes.styles.plain_steps import PlainSteps
from kemrp.nodes.styles.style import Style

STYLES: dict[StyleName, Style] = {"json": EquationsJson(), "steps": PlainSteps(), "paper": PaperJson()}
