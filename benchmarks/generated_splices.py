"""Students' essays with a language model's passage in them, and how the check fares on one."""

from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import diarize
from diarize.datasets.corpus import Writing
from diarize.datasets.passages import SourceExcerpt, lay_out
from diarize.datasets.plans import has_paragraphs
from diarize.spans import Span

LEAST_WORDS, MOST_WORDS = 80, 300
NEAREST = 5


def as_writing(text):
    numbered = zip(text.opens_paragraph.cumsum(), text.sentences, strict=True)
    paragraphs = (" ".join(s for _, s in own) for _, own in groupby(numbered, lambda pair: pair[0]))
    return Writing(text.source, text.group, "en", tuple(paragraphs))


def _passage(donor, place, words):
    """Whole paragraphs where some fit the limits, and else sentences. None if neither does."""
    for at_paragraphs in (True, False):
        passage = donor.part(*donor.run_near(place, words, at_paragraphs))
        if LEAST_WORDS <= passage.words <= MOST_WORDS:
            return passage
    return None


def spliced(hosts, donors, count, seed):
    """Up to `count` of (text, the model's spans, the host's author). The passage replaces a run.

    It comes from one of the donors nearest in topic, and is at most half of the host.
    """
    rng = np.random.default_rng(seed)
    hosts = [host for host in hosts if host.text.count(" ") >= 3 * LEAST_WORDS]
    hosts = [
        hosts[index] for index in np.resize(rng.permutation(len(hosts)), count if hosts else 0)
    ]
    if not hosts or not donors:
        return
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    topics = vectorizer.fit_transform(donor.text for donor in donors)
    similarities = (vectorizer.transform(host.text for host in hosts) @ topics.T).toarray()
    for writing, row in zip(hosts, similarities, strict=True):
        host, place = SourceExcerpt.whole(writing), rng.random()
        words = rng.uniform(LEAST_WORDS, min(MOST_WORDS, host.words / 2))
        donor = SourceExcerpt.whole(donors[rng.choice(np.argsort(-row)[:NEAREST])])
        if passage := _passage(donor, place, words):
            paragraphs = has_paragraphs(writing)
            start, end = host.run_near(place, passage.words, paragraphs)
            parts = [host.part(0, start), passage, host.part(end, len(host.sentences))]
            text, turns, _ = lay_out(parts, paragraphs=paragraphs, break_at_seams=True)
            if len(turns) > 1:
                yield text, [Span(*turns[start > 0][:2])], writing.author


def mostly_model(hosts, donors, count, seed):
    """The other way round: a student's passage in a model's essay."""
    for text, ((start, end),), by in spliced(donors, hosts, count, seed):
        yield text, [Span(0, start), Span(end, len(text))], by


def _covered(spans, length):
    covered = np.zeros(length, dtype=bool)
    for span in spans:
        covered[span.start : span.end] = True
    return covered


def checked(text, spans, by, model):
    """What the check at 5% says of `text`. `spans` are the model's, or None."""
    check = diarize.find_intrusions(text, preset=model, language="en")
    named = [passage for passage in check.candidates if passage.author_kind == "language model"]
    record = {"by": by, "p": check.p_value, "named": bool(named)}
    if spans:
        inside = _covered(spans, len(text))
        found, judged = _covered(check.candidates, len(text)), _covered(check.sentences, len(text))
        record["found"] = found[inside & judged].mean()
        record["right"] = inside[found].mean()
    return record
