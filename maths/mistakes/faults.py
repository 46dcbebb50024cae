"""Mistakes that show in the whole answer, where no change to one calculation gives it."""

from typing import NamedTuple

from kemrp.core.language import Language
from kemrp.core.messages import translate


class Fault(NamedTuple):
    what: str
    """For the teacher. It and the remedy are translatable."""
    remedy: str
    """For the pupil."""
    values: tuple[tuple[str, object], ...] = ()

    def filled(self, **values: object) -> "Fault":
        return self._replace(values=tuple(values.items()))

    def in_words(self, language: Language) -> tuple[str, str]:
        return translate(self.what, language, **dict(self.values)), translate(self.remedy, language)
