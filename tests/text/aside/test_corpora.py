"""Real prose, which has few headings or references, must come through nearly whole."""

import json
import os
from pathlib import Path

import pytest

from diarize.text.document import prepare

AUTHORS = Path(os.environ.get("DIARIZE_DATA", "~/.cache/diarize-data")).expanduser() / "authors"


@pytest.mark.skipif(not AUTHORS.is_dir(), reason=f"the corpora are not in {AUTHORS.parent}")
@pytest.mark.parametrize("corpus", ["essays-en", "students-en", "opinion-nl", "opinion-el"])
def test_little_but_quotations_is_set_aside(corpus):
    lines = (AUTHORS / f"{corpus}.jsonl").read_bytes().splitlines()[:75]
    texts = ["\n\n".join(json.loads(line)["paragraphs"]) for line in lines]
    spans = [span for text in texts for span in prepare(text).set_aside]
    quoted = sum(end - start for start, end, kind in spans if kind == "quotation")
    other = sum(end - start for start, end, kind in spans if kind != "quotation")
    assert 0.01 < quoted / sum(map(len, texts)) < 0.12
    assert other / sum(map(len, texts)) < 0.01
