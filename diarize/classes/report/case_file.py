"""The page on one student that may be handed on, so it names and quotes no classmate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import PurePath

import diarize
from diarize.classes.report.pages import fates, marked_text, own_reasons, reasons_of, results_of
from diarize.classes.report.redaction import Redactor, in_examples, is_namesake
from diarize.classes.results import ClassReportLike, Finding, SharedPassage, Submission
from diarize.classes.summary import in_short
from diarize.classes.tests import same_writer, shared_wording
from diarize.report import pages
from diarize.report.common_words import common_words
from diarize.results import Evidence
from diarize.text.source import SourceText

_ONE_WRITER = "May share a writer with another student."
_OTHERS = {"submission": "another student", "earlier work": "another student's earlier work"}
_IN_DOUBT = "earlier work that is either this student's own or a namesake's"


def _anonymous(submission: Submission, shown: Callable[[str], str]) -> tuple[SharedPassage, ...]:
    """Its passages without other students' names and texts. Several students are numbered."""
    passages = submission.shared
    others = list(dict.fromkeys(own.other for own in passages if own.relation in _OTHERS))
    found = []
    for own in passages:
        description = _OTHERS.get(own.relation) or shown(own.description)
        if own.relation == "earlier work" and is_namesake(submission.student, own.other):
            description = _IN_DOUBT
        elif own.relation in _OTHERS and len(others) > 1:
            description += f" (no. {others.index(own.other) + 1})"
        found.append(replace(own, other="", description=description, other_text=None))
    return tuple(found)


def _finding(
    finding: Finding, shared: tuple[SharedPassage, ...], redacted: Callable[[str], str]
) -> Finding:
    def reasons(evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
        return tuple(replace(own, description=redacted(own.description)) for own in evidence)

    passages = tuple(replace(own, evidence=reasons(own.evidence)) for own in finding.passages)
    evidence = reasons(finding.evidence)
    finding = replace(finding, others=(), excerpts=(), evidence=evidence, passages=passages)
    if finding.flagged and finding.test == shared_wording.TEST.name:
        summary, evidence = shared_wording.described(shared)
        return replace(finding, summary=summary, evidence=evidence)
    if finding.flagged and finding.test == same_writer.TEST.name:
        return replace(finding, summary=_ONE_WRITER)
    return finding


class CaseFiles:
    """The case files of one report."""

    def __init__(self, report: ClassReportLike) -> None:
        self._report, self._redactor = report, Redactor(report)

    def page(self, submission: Submission) -> str:
        """One student's case file. It omits the files' properties, since they may name anyone."""
        redacted, files = self._redactor.for_student(submission), fates(submission)
        files |= dict.fromkeys(submission.earlier_files, "earlier work")

        def shown(sentence: str) -> str:
            """The sentence redacted, and without folders, whose names may be a group's."""
            for name in sorted(files, key=len, reverse=True):
                sentence = sentence.replace(name, PurePath(name).name)
            return redacted(sentence)

        shared = _anonymous(submission, shown)
        in_reasons = in_examples(submission.text or "", redacted) if submission.flagged else str
        text = submission.text and redacted(submission.text)
        if text and isinstance(submission.text, SourceText):
            text = SourceText(text, page_starts=submission.text.page_starts)
        anonymous = Submission(
            submission.student,
            (),
            submission.flagged,
            tuple(_finding(own, shared, in_reasons) for own in submission.findings),
            error=submission.error and shown(submission.error),
            # The details of a reason may say whose earlier work was in doubt.
            not_run={test: in_short(reason) for test, reason in submission.not_run.items()},
            shared=shared,
            words=submission.words,
            language=submission.language,
            notes=tuple(map(shown, submission.notes)),
            set_aside=submission.set_aside,
            text=text,
            incomplete=submission.incomplete and shown(submission.incomplete),
        )
        reasons = reasons_of(anonymous)
        return pages.render(
            "case_file.html",
            package=__package__,
            title=submission.student,
            submission=anonymous,
            cells=results_of(anonymous),
            reasons=reasons,
            marked=marked_text(anonymous, text, reasons) if text else None,
            own_reasons=own_reasons,
            in_common=[common_words(submission.text or "", own) for own in submission.shared],
            is_redacted=text != submission.text or any(shown(n) != PurePath(n).name for n in files),
            files=[(shown(n), shown(fate), submission.sha256.get(n)) for n, fate in files.items()],
            class_title=redacted(self._report.title),
            students=len(self._report.submissions),
            false_alarm_rate=self._report.false_alarm_rate,
            model=self._report.model,
            version=diarize.__version__,
            today=date.today().isoformat(),
        )
