"""Blackboard's receipts: a text file for each attempt, which is no essay but may hold one."""

import re
from typing import NamedTuple

_ATTEMPT = re.compile(r"_attempt_\d{4}(?:-\d\d){5}(?=_|\.txt$)")
_RECEIPT = re.compile(r"_attempt_\d{4}(?:-\d\d){5}\.txt$")
_USER = re.compile(r"\(([^()]+)\)\s*$")
_HEADING = re.compile(r"[^\s:][^:]{0,39}:\s*")
_MARKUP = re.compile(r"</(?:p|div|span)>|<br\b", re.IGNORECASE)
# An empty field holds a sentence that says so, in the language of the site.
_LEAST_WORDS = 40


class Receipt(NamedTuple):
    """`essay` is what was typed into the submission field, as the bytes of a file."""

    user: str | None = None
    essay: bytes | None = None


def attempt_of(name: str) -> str | None:
    """The start of a path, which an attempt's receipt and files have in common."""
    found = _ATTEMPT.search(name)
    return name[: found.end()] if found else None


def is_receipt(name: str) -> bool:
    return bool(_RECEIPT.search(name)) and attempt_of(name) == name.removesuffix(".txt")


def _submission_field(lines: list[str]) -> str:
    """The headings are those of the field, the comments and the files, in any language."""
    headings = [index for index, line in enumerate(lines) if _HEADING.fullmatch(line)]
    if not headings:
        return ""
    named = {lines[index].strip(): index for index in headings}
    end = headings[-2] if len(headings) > 2 else len(lines)
    return "\n".join(lines[headings[0] + 1 : named.get("Comments:", named.get("Files:", end))])


def parse_receipt(text: str) -> Receipt:
    lines = text.splitlines()
    user, field = _USER.search(lines[0]), _submission_field(lines).strip()
    if _MARKUP.search(field):
        field = f'<html><meta charset="utf-8">{field}'
    essay = field.encode() if len(field.split()) >= _LEAST_WORDS else None
    return Receipt(user[1] if user else None, essay)
