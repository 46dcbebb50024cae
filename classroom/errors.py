"""A refusal that a teacher may read in either language."""

from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.core.messages import translate


class TranslatableError(InputError):
    """Its message is the English; the page asks for the reader's language."""

    def __init__(self, english: str, /, **values: object) -> None:
        super().__init__(translate(english, "en", **values))
        self._english, self._values = english, values

    def in_language(self, language: Language) -> str:
        return translate(self._english, language, **self._values)
