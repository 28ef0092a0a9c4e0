"""The path that `check` and `class` share: read all, compare their wording, check each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from diarize.batch.inputs import InputFile
from diarize.batch.journal import Batch
from diarize.batch.names import short_names
from diarize.batch.reports import Reports
from diarize.batch.students import Student
from diarize.batch.workers import Failure, Options
from diarize.classes.checking import Task, check_all, checking_work
from diarize.classes.earlier import StudentFiles, find_repeated_submissions, loaded_work
from diarize.classes.essays import Essay, Sharing
from diarize.classes.reading import Reading, as_one, read_all
from diarize.classes.reference import load_reference
from diarize.classes.results import Relation
from diarize.classes.tests import shared_wording
from diarize.options import Progress
from diarize.report.pages import INDEX_PAGE
from diarize.report.wording import listed


@dataclass(frozen=True, slots=True)
class Job:
    """One submission. Jobs with the same `owner` are one student's, and are not compared.

    The wording of one that `is_replaced` by a later version is compared with nothing.
    """

    title: str
    files: tuple[InputFile, ...]
    owner: int
    student: Student | None = None
    is_replaced: bool = False

    @property
    def earlier(self) -> tuple[InputFile, ...]:
        return self.student.earlier if self.student else ()


class Examination:
    """Reads and checks some jobs.

    Call `compare_wording` first, unless the texts are too many to hold, and then `essays`.

    Attributes:
        assignment: The passages that were taken for the assignment's.
        template: The template among the options, or else those passages.
        copies: The earlier work and sources that are these very submissions, and are not used.
    """

    def __init__(
        self, jobs: Sequence[Job], options: Options, batch: Batch, progress: Progress
    ) -> None:
        self._jobs, self._batch, self._progress = jobs, batch, progress
        self._work = checking_work([job.files[0] for job in jobs], options, batch.workers)
        self._files: dict[InputFile, Reading | Failure] = {}
        self._readings: dict[int, Reading | Failure] = {}
        self._sharings: dict[int, Sharing] = {}
        self.assignment: list[str] = []
        self.copies: set[InputFile] = set()
        self.template: str | None = options.get("template")

    def compare_wording(
        self,
        unmatched: Sequence[Student],
        sources: Sequence[InputFile],
        meanwhile: Callable[[], object] | None = None,
    ) -> None:
        """Find the wording shared with submissions, earlier work and `sources`.

        `meanwhile` is as for `read_all`.

        Raises:
            TooMuchText: The texts cannot all be held at once.
        """
        others: dict[InputFile, tuple[str, Relation, int | None]] = {}
        others |= {file: (PurePath(file.name).name, "source", None) for file in sources}
        others |= {f: (own.name, "earlier work", None) for own in unmatched for f in own.files}
        for job in self._jobs:
            name = job.student.name if job.student else job.title
            others |= dict.fromkeys(job.earlier, (name, "earlier work", job.owner))
        files = list(dict.fromkeys([*(file for job in self._jobs for file in job.files), *others]))
        self._files = read_all(files, self._work, self._batch, self._progress, meanwhile)
        from diarize.classes.wording.sharing import NamedText, find_overlaps  # slow to load

        self._readings = {n: as_one(job.files, self._files) for n, job in enumerate(self._jobs)}
        self.copies = self._find_copies([*others])
        submitted = {
            position: NamedText(job.title, "submission", own.text, own.set_aside, job.owner)
            for position, job in enumerate(self._jobs)
            if isinstance(own := self._readings[position], Reading) and not job.is_replaced
        }
        further = [
            NamedText(name, relation, own.text, own.set_aside, owner, PurePath(file.name).name)
            for file, (name, relation, owner) in others.items()
            if isinstance(own := self._files[file], Reading) and file not in self.copies
        ]
        if submitted and (further or len({text.owner for text in submitted.values()}) > 1):
            self.assignment, overlaps = find_overlaps(
                [*submitted.values()], further, self._progress, template=self.template
            )
            rate = self._work.options["false_alarm_rate"]
            reference = load_reference(self._work.options.get("preset", "prose"))
            for position, own_overlaps in zip(submitted, overlaps, strict=True):
                self._sharings[position] = shared_wording.sharing(own_overlaps, rate, reference)
        if self.assignment:
            self.template = "\n\n".join(self.assignment)

    def _find_copies(self, others: Sequence[InputFile]) -> set[InputFile]:
        students: dict[int, StudentFiles] = {}
        for job in self._jobs if others else ():
            files = students[job.owner].files if job.owner in students else ()
            students[job.owner] = StudentFiles((*files, *job.files), job.earlier)
        texts = {file: own.text for file, own in self._files.items() if isinstance(own, Reading)}
        return find_repeated_submissions([*students.values()], others, texts)

    def copies_summary(self) -> list[str]:
        if not (names := sorted(file.name for file in self.copies)):
            return []
        return [
            "These very submissions are among the earlier work or the sources, where they were "
            f"not used: {listed(short_names(names), 3)}."
        ]

    def unread(self, files: Sequence[InputFile]) -> dict[str, str]:
        """By name, the cause for each of these that `compare_wording` could not read."""
        found = ((file, self._files.get(file)) for file in files)
        return {file.name: own.cause for file, own in found if isinstance(own, Failure)}

    def _earlier(self, job: Job) -> tuple[InputFile, ...]:
        if not self._files:
            return loaded_work(job.earlier)
        return tuple(_as_read(f, self._files[f]) for f in job.earlier if f not in self.copies)

    def _tasks(
        self, compare_each: bool, reports: Reports | None
    ) -> Iterator[tuple[int, InputFile, Task]]:
        for position, job in enumerate(self._jobs):
            reading, source = self._readings.get(position), job.files[0]
            if reading is None:
                source = source.loaded()
            file = source if reading is None else _as_read(source, reading)
            task = Task(file, self.template, self._earlier(job) if compare_each else ())
            if reports:
                index = INDEX_PAGE if reports.has_index else None
                shared = self._sharings[position].passages if position in self._sharings else ()
                task = replace(task, title=job.title, index=index, shared=shared)
            yield position, source, task

    def essays(
        self, *, compare_each: bool = False, reports: Reports | None = None
    ) -> Iterator[tuple[int, Essay | Failure]]:
        """Each job's position and result, as they finish.

        With `compare_each`, the workers compare each with its earlier work alone. With `reports`,
        they draw its page.
        """
        results = check_all(self._tasks(compare_each, reports), self._work, self._batch, reports)
        self._progress("Checking", 0, len(self._jobs))
        for done, (position, found) in enumerate(results, 1):
            self._progress("Checking", done, len(self._jobs))
            if isinstance(found, Failure):
                yield position, found
                continue
            job, reading = self._jobs[position], self._readings.get(position)
            essay = Essay(
                job.title,
                found.check,
                found.words,
                found.excerpts,
                sharing=self._sharings.get(position),
                earlier=() if compare_each else self._earlier(job),
                doubt=job.student.doubt if job.student else None,
                comparison=found.comparison,
            )
            if isinstance(reading, Reading):
                essay = replace(
                    essay,
                    text=reading.text,
                    properties=reading.properties,
                    notes=reading.notes,
                    unread=reading.unread,
                )
            yield position, essay


def _as_read(file: InputFile, reading: Reading | Failure) -> InputFile:
    """The file in a form that is not parsed again."""
    if isinstance(reading, Failure):
        return replace(file, data=None, text=None, problem=reading.cause)
    return replace(file, data=None, text=reading.text)
