"""The files that a platform adds to a download, which are no essays but may name or hold one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

# The starts of names that `platforms.PLATFORMS` reads, and that show which files a platform added.
MOODLE = r"(?P<name>[^/]+?)_(?P<number>\d+)_assignsubmission_(?:file|onlinetext)?"
# Blackboard translates the word "attempt".
BLACKBOARD_ATTEMPT = r"_(?P<word>[^\d_/]{1,25})_(?P<time>\d{4}(?:-\d\d){5})(?=_|\.txt$)"
BRIGHTSPACE = (
    r"(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>[^/]+?) - "
    r"(?P<date>(?:(?! - )[^/])*\d{4}[^/]*?)(?: - |/)"
)
BRIGHTSPACE_INDEX, GRADESCOPE_METADATA = "index.html", "submission_metadata.yml"

_ATTEMPT = re.compile(BLACKBOARD_ATTEMPT)
_USER = re.compile(r"[(（]([^()（）]+)[)）]\s*$")
_HEADING = re.compile(r"[^\s:：][^:：]{0,39}[:：]\s*")
_MARKUP = re.compile(r"</(?:p|div|span)>|<br\b", re.IGNORECASE)
# An empty field holds a sentence that says so, in the language of the site.
_LEAST_WORDS = 40


class Receipt(NamedTuple):
    """Blackboard's record of an attempt. `essay` is what was typed in, as the bytes of a file."""

    user: str | None = None
    essay: bytes | None = None


def attempt_of(name: str) -> str | None:
    """The start of a path, which an attempt's receipt and files have in common."""
    found = _ATTEMPT.search(name)
    return name[: found.end()] if found else None


def is_receipt(name: str) -> bool:
    return name.endswith(".txt") and attempt_of(name) == name.removesuffix(".txt")


def _submission_field(lines: list[str]) -> str:
    """The headings are those of the field, the comments and the files, in any language."""
    headings = [index for index, line in enumerate(lines) if _HEADING.fullmatch(line)]
    if not headings:
        return ""
    named = {lines[index].strip(): index for index in headings}
    end = headings[-2] if len(headings) > 2 else len(lines)
    return "\n".join(lines[headings[0] + 1 : named.get("Comments:", named.get("Files:", end))])


def parse_receipt(text: str) -> Receipt | None:
    """None for a text that only has the name of a receipt."""
    lines = text.splitlines() or [""]
    user, field = _USER.search(lines[0]), _submission_field(lines).strip()
    if not re.search("[:：]", lines[0]) or not (user or field):
        return None
    if _MARKUP.search(field):
        field = f'<html><meta charset="utf-8">{field}'
    essay = field.encode() if len(field.split()) >= _LEAST_WORDS else None
    return Receipt(user[1] if user else None, essay)


def parse_submitters(data: bytes) -> Iterator[tuple[str, str, str | None]]:
    """From Gradescope's metadata: each file or folder, who handed it in, and their number."""
    try:
        # This loader makes nothing but strings, lists and dicts.
        entries = yaml.load(data, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for key, entry in entries.items():
            if people := entry.get(":submitters"):
                account = people[0].get(":sid") or people[0].get(":email")
                names = ", ".join(person[":name"] for person in people)
                yield key, names, account if isinstance(account, str) else None
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError):
        return
