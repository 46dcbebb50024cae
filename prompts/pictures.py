"""The question that has a model read a photo of a worksheet."""

import base64

from langchain_core.messages import HumanMessage

from kemrp.prompts.replies import FreeText
from kemrp.prompts.templates import Prompt, Question

_TRANSCRIBE = Prompt("transcribe", FreeText, json_only=False)


def transcription(jpeg: bytes) -> Question[FreeText]:
    question = _TRANSCRIBE.question("en")  # The page's language is not known yet.
    picture = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
    return Question(_TRANSCRIBE, [*question.messages, HumanMessage([picture])], None)
