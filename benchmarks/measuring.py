"""Run the public calls on one labelled document, and score their answers."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

import diarize
from diarize.datasets.problem import main_author, turns_between
from diarize.evaluation.answers import around, as_turns
from diarize.evaluation.scoring import score


def without_corpus(model, corpus):
    """`model` with a reference that lacks `corpus`."""
    known = tuple(one for one in model.calibration.known if one.corpus != corpus)
    return replace(model, calibration=replace(model.calibration, known=known))


def _authors_by_character(turns):
    return np.repeat([turn.author for turn in turns], [turn.end - turn.start for turn in turns])


def _equal_parts(length, count):
    return turns_between([length * part // count for part in range(1, count)], length)


def _segments(problem, result):
    """Each segment's confidence, the share of it that is right, and its share of the text."""
    true, found = _authors_by_character(problem.truth), _authors_by_character(result.segments)
    overlaps = np.zeros((found.max() + 1, true.max() + 1))
    np.add.at(overlaps, (found, true), 1)
    match = dict(zip(*linear_sum_assignment(overlaps, maximize=True), strict=True))
    return [
        (
            s.confidence,
            float(np.mean(true[s.start : s.end] == match.get(s.author, -1))),
            (s.end - s.start) / len(true),
        )
        for s in result.segments
    ]


def _check(problem, check):
    intrudes = _authors_by_character(problem.truth) != main_author(problem.truth)
    return {
        "verdict": check.verdict,
        "p_value": check.p_value,
        "intruding_words": sum(
            len(problem.text[turn.start : turn.end].split())
            for turn in problem.truth
            if intrudes[turn.start]
        ),
        "sentence_scores": [
            (float(probability), float(intrudes[start:end].mean() > 0.5), 1)
            for (start, end), probability in zip(
                check.sentences, check.sentence_scores, strict=True
            )
        ],
    }


def measure(problem, model, tasks):
    """A record of JSON types. `tasks` has any of PAN's "A", "B" and "C", and "breaches"."""
    n_authors, length = len({turn.author for turn in problem.truth}), len(problem.text)
    record = {name: getattr(problem, name) for name in ("kind", "corpus", "language", "group")}
    record |= {"n_authors": n_authors, "words": len(problem.text.split())}
    for task in tasks:
        if task == "A":
            result = diarize.find_intrusions(problem.text, preset=model)
            record |= _check(problem, result)
            asked, blind = "intrusions", around([(length * 4 // 5, length)], length)
        elif task == "breaches":
            result = diarize.find_breaches(problem.text, preset=model)
            starts = [turn.start for turn in problem.truth[1:]]
            record["breach_probabilities"] = [
                (b.probability, float(any(abs(b.offset - start) < 10 for start in starts)), 1)
                for b in result.breaches
            ]
            asked, blind = "breaches", _equal_parts(length, 4)
        else:
            result = diarize.segment(problem.text, n_authors if task == "B" else None, preset=model)
            record[f"confidence {task}"] = _segments(problem, result)
            if task == "C":
                record |= {"found": result.n_authors, "k": dict(result.n_authors_probabilities)}
            asked, blind = "diarization", _equal_parts(length, n_authors if task == "B" else 3)
        turns = as_turns(result, problem)
        record[task] = score(replace(problem, task=asked), turns)
        record[f"{task} blind"] = score(replace(problem, task=asked), blind)
    return record
