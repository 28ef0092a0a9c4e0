"""The step that takes one submission at a time: its own style, its earlier work and its page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import diarize
from diarize.batch.inputs import InputFile
from diarize.batch.journal import Batch, digest
from diarize.batch.reports import Reports
from diarize.batch.workers import Failure, Options, Work, Workers
from diarize.classes.earlier import verify_against
from diarize.classes.reading import why_not_cleared
from diarize.classes.results import SharedPassage
from diarize.report.documents import check_page
from diarize.report.excerpts import Excerpt, flagged
from diarize.results import IntrusionCheck
from diarize.stored import plain, restore
from diarize.writers import Verification

_Stored = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """One submission to check, with all that a worker needs, since it may not see our disk.

    Attributes:
        file: The submission, loaded.
        template: The assignment's wording, given and found.
        earlier: The loaded files to compare it with.
        title: Asks for a page under this heading.
        index: The address that the page links back to.
        shared: The passages that the page shows side by side.
    """

    file: InputFile
    template: str | None
    earlier: tuple[InputFile, ...] = ()
    title: str | None = None
    index: str | None = None
    shared: tuple[SharedPassage, ...] = ()

    def content(self) -> bytes:
        parts = [self.file.content(), self.template, repr(getattr(self.template, "marked", ()))]
        parts += [part for file in self.earlier for part in (file.name, file.content())]
        parts += [repr(self.shared), *dict.fromkeys(own.other_text for own in self.shared)]
        return digest(self.title, self.index, *parts)


@dataclass(frozen=True)
class Checked:
    """The result of a `Task`. The check has no text."""

    check: IntrusionCheck
    words: int
    excerpts: tuple[Excerpt, ...]
    comparison: Verification | None


def _check(task: Task, options: Options) -> _Stored:
    text, options = task.file.read(), {**options, "template": task.template}
    check = diarize.find_intrusions(text, **options)
    if (obstacle := why_not_cleared(text, check.set_aside)) and check.verdict == "consistent":
        check = replace(check, verdict="inconclusive", notes=(obstacle, *check.notes))
    comparison = verify_against(text, task.earlier, options) if task.earlier else None
    return {
        "check": check.to_dict(),
        "comparison": comparison.to_dict() if comparison else None,
        "words": len(text.split()),
        "flagged": [plain(excerpt) for excerpt in flagged(check)],
        "page": task.title
        and check_page(
            check, task.title, index=task.index, comparison=comparison, shared=task.shared
        ),
    }


def _restored(stored: _Stored) -> Checked:
    return Checked(
        IntrusionCheck.from_dict(stored["check"]),
        stored["words"],
        tuple(restore(Excerpt, one) for one in stored["flagged"]),
        stored["comparison"] and Verification.from_dict(stored["comparison"]),
    )


def _try_options(language: str | None, options: Options) -> None:
    trial: dict[str, Any] = {**options, "language": language}
    diarize.find_intrusions("This sentence tries the options.", **trial)


def _language_of(file: InputFile, _: Options) -> str:
    from diarize.text.language import detect_language

    return detect_language(file.read())


def _trial_language(files: Sequence[InputFile], options: Options, workers: Workers) -> str | None:
    """The language to try the options in. The user's annotator may have no model for English."""
    if options.get("language") is not None:
        return str(options["language"])
    if not options.get("annotator"):
        return "en"
    work = Work.of(_language_of, {})
    for file in files:
        ((_, language),) = workers.results(work, [(None, file.loaded())])
        if not isinstance(language, Failure):
            return str(language)
    return None


def checking_work(files: Sequence[InputFile], options: Options, workers: Workers) -> Work:
    """The work of checking a `Task`. `options` are those of `find_intrusions`."""
    return Work.of(_check, options, partial(_try_options, _trial_language(files, options, workers)))


def check_all(
    tasks: Iterable[tuple[int, InputFile, Task]], work: Work, batch: Batch, reports: Reports | None
) -> Iterator[tuple[int, Checked | Failure]]:
    """Run the tasks as a batch. Each comes with its position and the file that its page is of."""

    def write_page(tag: tuple[int, InputFile], stored: _Stored) -> _Stored:
        return stored | {"page": reports.write(*tag, stored["page"])} if reports else stored

    def has_page(tag: tuple[int, InputFile], stored: _Stored) -> bool:
        return not reports or reports.keep(*tag, stored["page"])

    items = (((position, file), task.content(), task) for position, file, task in tasks)
    for (position, file), stored in batch.journal.results(
        batch.workers, work, items, deliver=write_page, is_intact=has_page
    ):
        is_failure = isinstance(stored, Failure)
        yield position, Failure(file.cause(stored.cause)) if is_failure else _restored(stored)
