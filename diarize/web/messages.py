"""Text for the pages: the library's messages without advice for a terminal, and typed names."""

import re

from diarize.printable import one_line

_MAX_NAME_CHARACTERS = 300
FAULT = "diarize itself failed on this, which says nothing about the work; please report it"

_REWRITES = (
    (r"diarize failed on it \(.*\); please report this", FAULT),
    (r"a worker failed: .*", FAULT),
    (
        r"a worker died while .*",
        "the computer ran out of memory; close some programs and try again",
    ),
    (r"not done after (\S+) s;", r"it was not done after \1 seconds;"),
    (r", or raise the timeout", ""),
    (r"it crashed its reader or ran out of memory", "it could not be read"),
    (r"^holds no documents$", "it holds no documents; choose one with the students' work in it"),
    (r"(over the limit of [^;]*); unpack it and give the folder instead", r"\1; split the class"),
    (
        r"(ask for the original file, or )?run OCR on it",
        "ask for the original, or have its text recognised (OCR)",
    ),
    (r"[:;] `diarize [^.]*|(?<=\.) `diarize [^.]*\.", ""),
)


def for_teachers(message: str) -> str:
    for pattern, replacement in _REWRITES:
        message = re.sub(pattern, replacement, message, flags=re.DOTALL)
    return message


def sentence(cause: str, file_name: str | None = None) -> str:
    """An error's message as a sentence, which starts with the file's name if there is one."""
    cause = for_teachers(cause).rstrip(".")
    return f"{file_name}: {cause}." if file_name else f"{cause[:1].upper()}{cause[1:]}."


def tidied(name: str) -> str:
    return " ".join(one_line(name).split())[:_MAX_NAME_CHARACTERS]
