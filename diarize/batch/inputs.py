"""Finding the documents in files, folders and zips, less the files that a platform adds."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import PurePath
from typing import NamedTuple, Self

from diarize.batch.journal import digest
from diarize.batch.outputs import Output
from diarize.batch.zips import list_members, member_time, read_member
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.report.pages import is_report_file
from diarize.text.reading import SUFFIXES, load_bytes, read_bytes
from diarize.text.source import SourceText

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
_MIN_WORDS = 40
_SYSTEM_FILE = re.compile(
    r"""
    # Finder. Other file systems store the carriage return of its folder icon as one of these.
    __MACOSX | Icon[\r\uf00d_?] | Icon%0D
    # Windows, its mark on a download, and the folders of network drives.
    | (eh)?thumbs(_vista)?\.db | desktop\.ini | \$RECYCLE\.BIN | System[ ]Volume[ ]Information
    | .*[:\uf03a]Zone\.Identifier | @eaDir | lost\+found
    # Word's lock and temporary files, and editors' backups.
    | ~\$.* | ~.*\.tmp | .*\.\w+~
    # The hidden files beside our outputs.
    | \.diarize-.*
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Hidden, but a student's: a name that starts with a full stop, or a word processor's file.
_HIDDEN_WORK = re.compile(
    rf"(?!\.[_~#])(?:\.+ |{MOODLE}|.*\.(?:docx?|odt|pdf|rtf|pages|icloud)$)"
    r"|\._\d+_assignsubmission_",
    re.IGNORECASE,
)
_IN_ICLOUD = "is in iCloud and not on this computer; download it"
_EMPTY = "holds no documents"
_ONLY_RECEIPT = "is a receipt, with no file beside it and no essay typed into it"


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
    """The text typed into a receipt. It lies under the first heading, in any language."""
    headings = [index for index, line in enumerate(lines) if _HEADING.fullmatch(line)]
    if not headings:
        return ""
    named = {lines[index].strip(): index for index in headings}
    end = headings[-2] if len(headings) > 2 else len(lines)
    return "\n".join(lines[headings[0] + 1 : named.get("Comments:", named.get("Files:", end))])


def parse_receipt(text: str) -> Receipt | None:
    """Parse a Blackboard receipt. None for a text that is only named like one."""
    lines = text.splitlines() or [""]
    user, field = _USER.search(lines[0]), _submission_field(lines).strip()
    if not re.search("[:：]", lines[0]) or not (user or field):
        return None
    if _MARKUP.search(field):
        field = f'<html><meta charset="utf-8">{field}'
    essay = field.encode() if len(field.split()) >= _MIN_WORDS else None
    return Receipt(user[1] if user else None, essay)


def parse_submitters(data: bytes) -> Iterator[tuple[str, str, str | None]]:
    """Parse Gradescope's metadata into each file or folder, its submitters, and their number."""
    # Slow to load, and only Gradescope needs it.
    import yaml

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


@dataclass(frozen=True, slots=True)
class InputFile:
    """A document on disk, in a zip or in memory.

    Attributes:
        name: What it is shown as, such as "class.zip/essay.docx".
        path: The file on disk.
        member: Its position in the zip at `path`.
        problem: Why it cannot be read.
        data: Its bytes, once they are loaded.
        text: Its text, if it has been read already or was given as a string.
        owner: Whose it is, if a platform's record or the caller says so.
        account: The owner's number in that record.
        replaced_by: The name of the later version that counts instead of it.
    """

    name: str
    path: str
    member: int | None = None
    problem: str | None = None
    data: bytes | None = field(default=None, repr=False, compare=False)
    text: str | None = field(default=None, repr=False, compare=False)
    owner: str | None = None
    account: str | None = None
    replaced_by: str | None = field(default=None, compare=False)

    def loaded(self) -> Self:
        """A copy with its `data` or its `problem` filled in, which can be read on any machine."""
        if self.problem or self.data is not None or self.text is not None:
            return self
        try:
            if self.member is None:
                return replace(self, data=load_bytes(self.path))
            return replace(self, data=read_member(self.path, self.member))
        except InputError as error:
            return replace(self, problem=self.cause(error))

    def read(self) -> SourceText:
        """The text, or an `InputError` whose message starts with the name."""
        if self.text is not None:
            return self.text if isinstance(self.text, SourceText) else SourceText(self.text)
        file = self.loaded()
        if file.data is None:
            raise InputError(f"{self.name}: {file.problem}")
        return read_bytes(file.data, self.name)

    def modified(self) -> float:
        """When it was last saved, in seconds, or 0 if that is not known."""
        with suppress(InputError, OSError):
            if self.member is None:
                return os.path.getmtime(self.path)
            return member_time(self.path, self.member)
        return 0

    def content(self) -> bytes:
        """A digest of all that decides what a loaded file reads as."""
        marks = repr(getattr(self.text, "__dict__", None))
        return digest(PurePath(self.name).name, self.data, self.text, marks, self.problem)

    def checksum(self) -> str | None:
        """The SHA-256 of the file as it was handed in, or None if it cannot be opened."""
        if self.text is not None:
            return sha256(self.text.encode(errors="surrogatepass")).hexdigest()
        # The `data` of a receipt is only the essay that was typed into it.
        data = replace(self, data=None).loaded().data
        return None if data is None else sha256(data).hexdigest()

    def cause(self, error: Exception | str) -> str:
        """The error's message without the name, for a row that shows the name already."""
        return str(error).removeprefix(f"{self.name}: ")


def collect(
    paths: Iterable[PathLike], *, outputs: Sequence[Output] = (), empty_attempts: bool = False
) -> list[InputFile]:
    """Every document once, in the order given and by name inside a folder or a zip.

    Nothing is dropped in silence: what is missing, empty or unreadable is listed too, and raises
    when it is read. Folders and zips are searched to any depth, less hidden, system and lock
    files. In a folder, our own reports are left out, and so are `outputs` that are no documents.
    System files and earlier `outputs` are also left out where a wildcard took them in.
    A platform's own lists and receipts are left out, unless an essay was typed into one. With
    `empty_attempts`, the receipt of an attempt without any work is listed with that problem.
    """
    earlier = {os.path.realpath(output.path) for output in outputs if output.is_ours()}
    tables = earlier | {os.path.realpath(o.path) for o in outputs if not _may_be_input(o.path)}
    named = list(map(os.fsdecode, paths))
    seen: set[str] = set()
    found: list[InputFile] = []
    for path in [path for path in named if not _is_unwanted(path, earlier)] or named:
        if os.path.isdir(path):
            files = list(_in_folder(path, tables)) or [InputFile(path, path, problem=_EMPTY)]
        else:
            files = [InputFile(path, path)]
        for file in files:
            if (identity := os.path.realpath(file.path)) not in seen:
                seen.add(identity)
                is_zip = file.path.lower().endswith(".zip") and not file.problem
                found += _in_zip(file.path) if is_zip else [file]
    kept = list(_without_receipts(_without_lists(found), empty_attempts))
    return kept or [replace(file, problem=_ONLY_RECEIPT) for file in found]


def _without_lists(files: Sequence[InputFile]) -> list[InputFile]:
    """Drop Brightspace's index and Gradescope's metadata, and take owners from the latter."""
    lists, owners = set(), {}
    paths = {file: file.name.replace(os.sep, "/") for file in files}
    brightspace = {
        path[: found.start()]
        for path in paths.values()
        if (found := re.search(rf"(?<![^/]){BRIGHTSPACE}", path))
    }
    for file, path in paths.items():
        name = path.rpartition("/")[2]
        folder = path.removesuffix(name)
        if name == BRIGHTSPACE_INDEX and folder in brightspace:
            lists.add(file)
        elif name == GRADESCOPE_METADATA:
            for key, owner, account in parse_submitters(file.loaded().data or b""):
                owners[folder + key] = owner, account
                lists.add(file)

    def owned(file: InputFile) -> InputFile:
        path = paths[file] if owners else ""
        while path and path not in owners:
            path = path.rpartition("/")[0]
        return replace(file, owner=owners[path][0], account=owners[path][1]) if path else file

    return [owned(file) for file in files if file not in lists] or list(files)


def _without_receipts(files: Sequence[InputFile], empty_attempts: bool) -> Iterator[InputFile]:
    receipts: dict[InputFile, Receipt] = {}
    for file in filter(lambda file: is_receipt(file.name), files):
        with suppress(InputError):
            if receipt := parse_receipt(file.read()):
                receipts[file] = receipt
    users = {attempt_of(file.name): receipt.user for file, receipt in receipts.items()}
    with_work = {attempt_of(file.name) for file in files if file not in receipts}
    for file in files:
        user = users.get(attempt := attempt_of(file.name))
        if file not in receipts:
            yield replace(file, owner=user) if user else file
        elif essay := receipts[file].essay:
            yield replace(file, owner=user, data=essay)
        elif attempt not in with_work and empty_attempts:
            yield replace(file, owner=user, problem=_ONLY_RECEIPT)


def _may_be_input(path: PathLike) -> bool:
    return PurePath(path).suffix.lower() in ("", ".zip", *SUFFIXES)


def _is_clutter(name: str, folder: str) -> bool:
    """Whether `name`, in a folder called `folder`, is a system or hidden file to be skipped."""
    if _SYSTEM_FILE.fullmatch(name):
        return True
    if not name.startswith(".") or name in (".", "..") or _HIDDEN_WORK.match(name):
        return False
    is_document = name[1] not in "_~#" and name.lower().endswith(SUFFIXES)
    return not (is_document and re.match(MOODLE, folder))


def _is_unwanted(path: str, earlier: set[str]) -> bool:
    """Whether a named path is a system file, an earlier output, or a folder of those alone."""
    real = os.path.realpath(path)
    if real in map(os.path.dirname, earlier) and not any(_in_folder(path, earlier)):
        return True
    return real in earlier or bool(_SYSTEM_FILE.fullmatch(os.path.basename(path)))


def _in_folder(top: str, tables: set[str]) -> Iterator[InputFile]:
    errors: list[OSError] = []
    visited = set()
    for folder, folders, names in os.walk(top, onerror=errors.append, followlinks=True):
        if (identity := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(identity)
        parent = os.path.basename(folder)
        folders[:] = sorted(name for name in folders if not _is_clutter(name, parent))
        for name in sorted(name for name in names if not _is_clutter(name, parent)):
            path = os.path.join(folder, name)
            if name.startswith(".") and name.endswith(".icloud"):
                shown = os.path.join(folder, name[1:].removesuffix(".icloud"))
                yield InputFile(shown, path, problem=_IN_ICLOUD)
            elif os.path.exists(path) and not os.path.isfile(path):
                # Reading a pipe would wait for ever.
                yield InputFile(path, path, problem="is no ordinary file; leave it out")
            elif os.path.realpath(path) not in tables and not is_report_file(path):
                yield InputFile(path, path)
    for error in errors:
        yield InputFile(error.filename, error.filename, problem=f"cannot be read: {error.strerror}")


def _in_zip(path: str) -> list[InputFile]:
    try:
        members = list_members(path)
    except InputError as error:
        return [InputFile(path, path, problem=str(error))]
    files = [
        InputFile(f"{path}/{name}", path, position)
        for position, name in members.items()
        if not any(map(_is_clutter, name.split("/"), ["", *name.split("/")]))
    ]
    return sorted(files, key=lambda file: file.name) or [InputFile(path, path, problem=_EMPTY)]
