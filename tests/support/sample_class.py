"""The model-written sample class."""

from functools import cache

import diarize
from diarize.classes.inputs import sample_folder

SAMPLE = sample_folder()
PROMPT = (SAMPLE / "assignment.txt").read_text(encoding="utf-8").strip()


def _texts(folder):
    paths = sorted((SAMPLE / folder).iterdir())
    return {path.stem[-1]: path.read_text(encoding="utf-8") for path in paths}


# By the student's letter.
ESSAYS, EARLIER = _texts("submissions"), _texts("earlier")
SHARED = ESSAYS["C"].split("\n\n")[1]


@cache
def sample_report():
    return diarize.check_class(SAMPLE / "submissions", SAMPLE / "earlier")


def by_student(report):
    return {submission.student: submission for submission in report.submissions}


def finding(submission, test):
    return next((own for own in submission.findings if own.test == test), None)
