from dataclasses import replace

import numpy as np

import diarize
from diarize.methods.base import Labeller
from tests.support.made_problems import made


class TwoRuns(Labeller):
    description = "two runs with one probability, a sentence apart"

    def labels(self, inputs):
        return np.isin(np.arange(len(inputs)), [12, 13, 14, 15, 17, 18]).astype(int)


def test_pieces_of_one_passage_share_a_number():
    text = made([0] * 5).text
    spans = diarize.methods.sentences(text, language="en")
    check = diarize.find_intrusions(text, method=TwoRuns(), language="en", ignore=[spans[14]])
    rows = check.to_records(candidates=True)
    assert [row["passage"] for row in rows] == [0, 0, 1]
    assert [row["text"] for row in rows] == [text[c.start : c.end] for c in check.candidates]
    assert check.to_records() == []
    loaded = diarize.IntrusionCheck.from_dict(check.to_dict())
    assert loaded.to_records(candidates=True) == [row | {"text": None} for row in rows]


def test_a_flagged_passage_has_its_evidence_as_text(two_voices):
    check = diarize.find_intrusions(two_voices)
    row, passage = check.to_records()[0], check.passages[0]
    assert (row["start"], row["probability"]) == (passage.start, passage.probability)
    assert row["evidence"].splitlines() == [piece.description for piece in passage.evidence]


def test_a_breach_has_the_text_up_to_the_next(two_voices):
    found = diarize.find_breaches(two_voices)
    rows = found.to_records()
    assert [row["offset"] for row in rows] == [breach.offset for breach in found.breaches]
    assert "".join(row["text"] for row in rows) == two_voices[rows[0]["offset"] :]
    assert replace(found, breaches=()).to_records() == []
