"""Find where the style of a document changes."""

import argparse

import diarize
from diarize.cli.one_document import add_document_arguments, answer, placer_for, say_evidence
from diarize.cli.terminal import say, say_notes
from diarize.report import excerpts, wording
from diarize.report.pages import PageKind
from diarize.results import Breaches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_document_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return answer(args, diarize.find_breaches, _show, PageKind.BREACHES)


def _show(result: Breaches, path: str) -> None:
    say((wording.breaches_headline(result), "bold"))
    for change in excerpts.changes(result, placer_for(path)):
        chance = wording.percent(change.probability)
        say((change.place, "bold yellow"), f"  probability {chance}  ", (change.opening, "yellow"))
        say_evidence(change.evidence, indent=4)
    say_notes(result.notes)
    if result.breaches:
        say(wording.CAUTION)
