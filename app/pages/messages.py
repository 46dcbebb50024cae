"""An error in words for the person at the page. The message itself, for whoever runs KEMRP, goes in a detail."""

import re

from kemrp.classroom.errors import TranslatableError
from kemrp.core.language import Language, detect_language
from kemrp.core.messages import translatable, translate

# A pattern of the message, and what the reader is told in its place.
_FROM_A_MODEL = {
    r"answered 401|_API_KEY is not set": translatable(
        "The model's service refused the key. Put a valid key in the .env file, then start KEMRP again."
    ),
    r"Top up the account": translatable(
        "The account with the model's service has run out of credit. Top it up, then try again."
    ),
    r"Check the model's name|may be retired": translatable(
        "The service does not offer this model to this key. Start KEMRP again with another --model."
    ),
    r"Gave up after|timed out|did not answer": translatable(
        "The model's server does not answer properly. Check the connection, and try again in a minute."
    ),
    r"content filter": translatable("The model's service refused this problem."),
    r"no usable answer|empty reply": translatable(
        "The model gave no usable answer. Try again, or word the problem differently."
    ),
}
# These messages are plain already, so only a reader of another language is told something else.
_ABOUT_THE_INPUT = {
    r"run stopped before|^Stopped": translatable("The run stopped before this problem was solved."),
    r"problem is empty": translatable("The problem is empty."),
    r"too long: the limit is (?P<most>[\d,]+)": translatable("It is too long: the limit is {most} characters."),
    r"too (?:large|many|much)|pages: the limit": translatable("The file is over a limit. Split it into several."),
    r"is not a trace|trace format|is damaged at": translatable("This is not a saved trace, or it is damaged."),
    r"--extra ocr": translatable("Reading a picture needs an extra: uv sync --extra ocr."),
    r"holds no problems|is empty": translatable("No problem was found in the file."),
    r"no column headed": translatable("The table has no column headed Problem."),
    r"row (?P<row>\d+): (?:two columns|more cells|a quotation mark)": translatable(
        "Row {row} of the table cannot be read. Check its cells, or save the table as Excel."
    ),
    r"format that is not read|is not a readable|is not text": translatable(
        "This file cannot be read. Save it as Word, PDF, a picture, text or Excel."
    ),
    r"is a date": translatable("This answer is a date, which a spreadsheet may have made of a fraction."),
    r"value was never stored": translatable("This answer is a formula whose value was never stored."),
    r"spreadsheet's error": translatable("This answer is a spreadsheet's error."),
    r"one number or two": translatable("This may be one number or two: write 3.5, or 3, 5."),
    r"none of the options": translatable("This answer is none of the options."),
    r"each of the (?P<count>\d+) parts": translatable("Give an answer for each of the {count} parts."),
    r"hidden sheet": translatable("(a hidden sheet, or one with no problems)"),
    r"^\(the columns (?P<names>.*)\)": translatable("(the columns {names})"),
    r"Cannot use the class book": translatable("The class book cannot be used, and the last change was not kept."),
}


def for_the_reader(failure: str | Exception, language: Language) -> str:
    """
    >>> for_the_reader("The problem is too long: the limit is 8,000 characters.", "zh")
    '内容太长：最多 8,000 个字。'
    """
    if isinstance(failure, TranslatableError):
        return failure.in_language(language)
    message = str(failure)
    for pattern, sentence in (_FROM_A_MODEL if language == "en" else _FROM_A_MODEL | _ABOUT_THE_INPUT).items():
        if found := re.search(pattern, message):
            return translate(sentence, language, **found.groupdict())
    if language in ("en", detect_language(message)):
        return message
    return translate("Something went wrong, and the work is not done.", language)
