"""The public call for a class."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext

from diarize.batch.journal import Batch
from diarize.batch.workers import SECONDS_FOR_A_FILE, Workers, on_this_machine
from diarize.classes.class_report import ClassReport
from diarize.classes.inputs import Texts, files_in, paths_in, read_roster, title_of
from diarize.classes.running import run_class
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.models.calibration import Calibration
from diarize.options import Progress, check_counts, check_progress, checked_rate
from diarize.text.document import Quotations


def _compiled(pattern: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
    try:
        return None if pattern is None else re.compile(pattern)
    except (re.error, TypeError) as error:
        raise InputError(f"student_pattern is no regular expression: {error}") from error


def _no_progress(step: str, done: int, total: int) -> None:
    pass


def check_class(
    submissions: Texts,
    known: Texts | None = None,
    false_alarm_rate: float = 0.05,
    template: str | None = None,
    *,
    sources: Texts | None = None,
    student_pattern: str | re.Pattern[str] | None = None,
    language: str | None = None,
    preset: PathLike = "prose",
    calibration: PathLike | Calibration | None = None,
    quotations: Quotations = "aside",
    jobs: int | None = None,
    progress: Progress | None = None,
) -> ClassReport:
    """Put the answers to one assignment through every test, under one false-alarm rate.

    Args:
        submissions: A folder, a zip, a list of paths, or `{student: text}`. Downloads from Moodle,
            Canvas, Blackboard, Brightspace, Teams, Gradescope and Google Classroom are read as
            they are.
        known: The students' earlier work: paths as for `submissions`, or `{student: [texts]}`.
        false_alarm_rate: The share of honest students who may be flagged, by all tests together.
        template: The assignment's text. Without it, text that could be a prompt or a cover sheet
            is taken for it, if a third of the class has it and four students at least.
        sources: Texts that students may have copied from: paths, or `{name: text}`.
        student_pattern: A regular expression whose first group is the student. It overrides what
            the names would be taken to say.
        language: An ISO 639 code or a language's name. Detected for each text when left out.
        preset: "prose", "open", or the path of a trained model, which checks each essay's style.
        calibration: From `calibrate`, or its path, for that same check.
        quotations: "aside" to set quotations aside, or "keep" to judge them.
        jobs: Read and check in this many other processes, where a file that hangs or crashes its
            reader costs its own row only. By default all is done in the calling process.
        progress: Called with the name of a step, how much of it is done, and its total.

    Returns:
        A row for each student, the flagged first. A file that cannot be read gives its row an
        `error`.

    Raises:
        InputError: An option cannot be used, a path does not exist, or the class is over a limit:
            1,000 students, 10,000 files, or 100 million characters.

    Examples:
        >>> report = diarize.check_class("examples/class/submissions")
        >>> first = next(s for s in report.submissions if s.student == "Student C")
        >>> [(finding.test, finding.others) for finding in first.findings if finding.others]
        [('shared wording', ('Student H',))]
    """
    check_counts(jobs=jobs)
    check_progress(progress)
    options = {
        "false_alarm_rate": checked_rate(false_alarm_rate),
        "template": template,
        "language": language,
        "preset": os.fspath(preset) if isinstance(preset, os.PathLike) else preset,
        "quotations": quotations,
        "calibration": calibration,
    }
    if isinstance(calibration, str | os.PathLike):
        options["calibration"] = Calibration.load(os.fspath(calibration))
    if isinstance(submissions, Iterator):
        submissions = list(submissions)
    seconds = SECONDS_FOR_A_FILE if jobs else None
    roster = read_roster(submissions, known, _compiled(student_pattern), seconds=seconds)
    further, title = files_in(sources, "sources"), title_of(paths_in(submissions, "submissions"))
    with on_this_machine(jobs, SECONDS_FOR_A_FILE) if jobs else nullcontext(Workers()) as workers:
        batch = Batch(workers)
        return run_class(
            roster, options, batch, progress or _no_progress, sources=further, title=title
        )
