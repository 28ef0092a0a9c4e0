"""The pages of one batch. Their folder holds those of no other document."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from diarize.batch.inputs import InputFile
from diarize.batch.journal import digest
from diarize.batch.outputs import Output, Staging, check_outputs, refuse_edited
from diarize.errors import InputError
from diarize.files import identity, refuse_overwrite
from diarize.printable import printable
from diarize.report.pages import INDEX_PAGE, Head, PageKind, Source, read_head, with_source
from diarize.report.wording import count, listed

CASE_FILE_SUFFIX = ".case.html"

_NAME_BYTES = 150
_SUFFIX = re.compile(r"\.\w+$")
_UNSAFE = re.compile(r"\W+")
_DEVICES = ("con", "prn", "aux", "nul", *(f"{p}{n}" for p in ("com", "lpt") for n in range(10)))
_PAGE_NAME = re.compile(r"[^.].*\.html?", re.IGNORECASE | re.DOTALL)


def _without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def page_names(titles: Iterable[str]) -> list[str]:
    """A page's file name for each title: without folders, and distinct on any file system."""
    taken = {INDEX_PAGE.removesuffix(".html"), *_DEVICES}
    uses: Counter[str] = Counter()
    names = []
    for title in titles:
        stem = _UNSAFE.sub("-", unicodedata.normalize("NFKC", title))
        name = stem = stem.encode()[:_NAME_BYTES].decode(errors="ignore").strip("-") or "document"
        while name.casefold() in taken:
            uses[stem.casefold()] += 1
            name = f"{stem}-{uses[stem.casefold()] + 1}"
        taken.add(name.casefold())
        names.append(f"{name}.html")
    return names


def case_file_name(page: str) -> str:
    """The case file beside a student's page. No name from `page_names` has two full stops."""
    return page.removesuffix(".html") + CASE_FILE_SUFFIX


def _place(file: InputFile) -> str:
    return digest(os.path.realpath(file.path), file.name.removeprefix(file.path)).hex()[:16]


def _content(file: InputFile) -> str:
    return digest(file.loaded().data if file.text is None else file.text).hex()[:16]


@dataclass(frozen=True)
class _Documents:
    """A run's documents. A page is of one if it was made from that path or from that content.

    So a corrected essay and a moved class count as the same, and a namesake does not. A page
    that records no source goes by its title.
    """

    files: Sequence[InputFile]
    titles: frozenset[str]

    @cached_property
    def _places(self) -> set[str]:
        return set(map(_place, self.files))

    @cached_property
    def _contents(self) -> set[str]:
        return set(map(_content, self.files))

    @cached_property
    def _names(self) -> set[str]:
        return {title.rpartition("/")[2] for title in self.titles}

    def __contains__(self, head: Head) -> bool:
        if head.source is None:
            # The pages of other commands are headed by a file's name alone.
            return head.title in (self.titles if head.kind is PageKind.CHECK else self._names)
        return head.source.place in self._places or head.source.content in self._contents


def _is_folder(target: Path) -> bool:
    return target.suffix.lower() not in (".html", ".htm") or target.is_dir()


def front_page(target: Path) -> Output:
    """The page to open first, for a `target` that is a folder or the page of a single file."""
    if _is_folder(target):
        return Output.page(target / INDEX_PAGE, PageKind.INDEX)
    return Output.page(target, PageKind.CHECK)


def class_page(folder: Path) -> Output:
    return Output.page(folder / INDEX_PAGE, PageKind.CLASS)


class Reports:
    """A page for each of `titles`, on some of the `files`. `target` is as for `front_page`.

    For a class, `target` is a folder, and the titles are students' names. The pages are written to
    `staging`, so the folder stays as it was until that is committed.
    """

    def __init__(
        self,
        target: Path,
        files: Sequence[InputFile],
        titles: Sequence[str],
        *,
        is_class: bool = False,
    ) -> None:
        self.has_index = is_class or _is_folder(target)
        self._kind = PageKind.STUDENT if is_class else PageKind.CHECK
        self._front = class_page(target) if is_class else front_page(target)
        self.front_page = Path(self._front.path)
        if self.has_index:
            stems = titles if is_class else map(_without_suffix, titles)
            self.pages = [str(target / name) for name in page_names(stems)]
        elif len(titles) == 1:
            self.pages = [str(target)]
        else:
            raise InputError(
                f"--html {target} names one page, but each of the {len(titles):,} files gets its "
                f"own; name a folder, without {target.suffix}"
            )
        self._case_files = list(map(case_file_name, self.pages)) if is_class else []
        self._documents = _Documents(files, frozenset(map(printable, titles)))
        self.staging = Staging(self.front_page)

    def outputs(self) -> list[Output]:
        pages = [Output.page(page, self._kind) for page in self.pages]
        pages += [Output.page(page, PageKind.CASE_FILE) for page in self._case_files]
        return [*pages, self._front] if self.has_index else pages

    def claim_folder(self, inputs: Sequence[str], *, force: bool) -> None:
        """Raise `InputError` if the folder has pages of other documents, unless with `force`."""
        folder = Path(os.path.realpath(self.front_page.parent))
        if not self.has_index or not folder.is_dir():
            return
        rewritten = set(map(identity, [*self.pages, *self._case_files]))
        kinds = (self._kind, PageKind.CASE_FILE) if self._case_files else (self._kind,)
        others, overviews, outdated = {}, [], []
        for path in sorted(folder.iterdir()):
            if not _PAGE_NAME.fullmatch(path.name) or not (head := read_head(path)):
                continue
            if head.kind in (PageKind.INDEX, PageKind.CLASS, PageKind.COLLECTION):
                overviews.append(path)
            elif head not in self._documents:
                others[path] = head.title
            elif head.kind in kinds and identity(path) not in rewritten:
                outdated.append(path)
        if others and not force:
            titles = [*dict.fromkeys(others.values())]
            raise InputError(
                f"{self.front_page.parent} holds {count(len(others), 'report')} on documents "
                f"outside this run, or on their namesakes ({listed(titles, 3)}); "
                "name another folder, or add --force to delete those reports"
            )
        if others:
            outdated += [*others, *overviews]
        refuse_overwrite(outdated, inputs)
        if not force:
            refuse_edited(outdated)
        for path in outdated:
            self.staging.remove(path)

    def write(self, position: int, file: InputFile, page: str, case_file: str = "") -> str:
        """Write the page of the loaded file at this position, and give its checksum.

        A student's page comes with a `case_file`.
        """
        source = Source(_place(file), _content(file))
        self.staging.write(self.pages[position], with_source(page, source))
        if case_file:
            self.staging.write(self._case_files[position], with_source(case_file, source))
        return digest(page.encode()).hex()

    def keep(self, position: int, file: InputFile, checksum: str) -> bool:
        """Whether the page that was given to `write` is still there. It follows a moved file."""
        target = self.pages[position]
        for path in Path(target), self.staging.pending(target):
            try:
                page = with_source(path.read_bytes().decode(), None)
            except (OSError, UnicodeError):
                continue
            if digest(page.encode()).hex() == checksum:
                head = read_head(target) if path == Path(target) else None
                if not head or not head.source or head.source.place != _place(file):
                    self.write(position, file, page)
                return True
        return False

    def remove(self, position: int) -> None:
        """Delete the old page of a file that now fails, so that its verdict does not stay."""
        head = read_head(page := self.pages[position])
        if head and head.kind is self._kind and head in self._documents:
            self.staging.remove(os.path.realpath(page))


class Destination:
    """The tables and pages of one run of `check` or `class`.

    Making one raises `InputError` unless all `outputs` can be written and nothing is lost by it. No
    output may replace one of the `inputs`. `force` allows replacing files that are not ours or were
    edited, and deleting the pages of other documents from the folder of the `reports`.
    """

    def __init__(
        self, outputs: Sequence[Output], reports: Reports | None, inputs: Sequence[str], force: bool
    ) -> None:
        self._outputs, self._reports, self._inputs, self._force = outputs, reports, inputs, force
        check_outputs(outputs, inputs, force=force)
        if reports:
            reports.claim_folder(inputs, force=force)

    @contextmanager
    def writing(self) -> Iterator[Staging]:
        """What is written in this block replaces the old outputs all together, or none of them."""
        staging = self._reports.staging if self._reports else Staging(self._outputs[0].path)
        with staging.committing():
            yield staging
            # A table may have been opened or edited while the files were checked.
            check_outputs(self._outputs, self._inputs, force=self._force)
