"""Reasons for a person to look at a problem before it is solved or marked."""

from typing import NamedTuple

from kemrp.core.language import Language
from kemrp.core.messages import translatable, translate

NEEDS_A_FIGURE = translatable("It refers to a figure, which KEMRP cannot see. Put what the figure shows into words.")
UNREAD_POINTS = translatable("Its points, {detail}, are not a number, or a number for each part.")


class Flag(NamedTuple):
    sentence: str
    """In English, as the catalogue has it."""
    detail: str = ""

    def text(self, language: Language) -> str:
        return translate(self.sentence, language, detail=self.detail)
