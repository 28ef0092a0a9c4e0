"""Students' essays with a language model's passage in them, and how the check fares on one."""

from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import diarize
from diarize.datasets.corpus import Writing
from diarize.datasets.excerpts import SourceExcerpt, lay_out
from diarize.datasets.splicing import has_paragraphs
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


def _paired(hosts, donors, count, rng):
    """Up to `count` hosts, each with one of the donors nearest in topic."""
    hosts = [host for host in hosts if host.text.count(" ") >= 3 * LEAST_WORDS]
    if not hosts or not donors:
        return
    hosts = [hosts[index] for index in np.resize(rng.permutation(len(hosts)), count)]
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    topics = vectorizer.fit_transform(donor.text for donor in donors)
    similarities = (vectorizer.transform(host.text for host in hosts) @ topics.T).toarray()
    for writing, row in zip(hosts, similarities, strict=True):
        yield writing, SourceExcerpt.whole(donors[rng.choice(np.argsort(-row)[:NEAREST])])


def spliced(hosts, donors, count, seed):
    """Up to `count` of (text, the model's spans, the host's author). The passage replaces a run.

    It comes from one of the donors nearest in topic, and is at most half of the host.
    """
    rng = np.random.default_rng(seed)
    for writing, donor in _paired(hosts, donors, count, rng):
        host, place = SourceExcerpt.whole(writing), rng.random()
        words = rng.uniform(LEAST_WORDS, min(MOST_WORDS, host.words / 2))
        if passage := _passage(donor, place, words):
            paragraphs = has_paragraphs(writing)
            start, end = host.run_near(place, passage.words, paragraphs)
            parts = [host.part(0, start), passage, host.part(end, len(host.sentences))]
            text, turns, _ = lay_out(parts, paragraphs=paragraphs, break_at_seams=True)
            if len(turns) > 1:
                yield text, [Span(*turns[start > 0][:2])], writing.author


def beside_a_classmate(hosts, donors, count, seed):
    """Up to `count` of (text, the classmate's spans, the host's author).

    A classmate's passage and then a model's are put into an essay, one right after the other.
    """
    rng = np.random.default_rng(seed)
    hosts = [host for host in hosts if host.text.count(" ") >= 4 * LEAST_WORDS]
    for _ in range(count if hosts and donors else 0):
        writing = hosts[rng.integers(len(hosts))]
        others = [w for w in hosts if w.corpus == writing.corpus and w.author != writing.author]
        if not others:
            continue
        sources = (SourceExcerpt.whole(own[rng.integers(len(own))]) for own in (others, donors))
        passages = [_passage(source, rng.random(), 1.5 * LEAST_WORDS) for source in sources]
        if all(passages):
            host, paragraphs = SourceExcerpt.whole(writing), has_paragraphs(writing)
            cut = rng.choice(host.places(paragraphs)[1:])
            parts = [host.part(0, cut), *passages, host.part(cut, len(host.sentences))]
            text, turns, _ = lay_out(parts, paragraphs=paragraphs, break_at_seams=True)
            yield text, [Span(*turns[1][:2])], writing.author


def turning(hosts, donors, count, seed):
    """As `spliced`, but a person's opening turns into a model's text inside a paragraph."""
    rng = np.random.default_rng(seed)
    for writing, donor in _paired(hosts, donors, count, rng):
        host, words = SourceExcerpt.whole(writing), rng.uniform(LEAST_WORDS, MOST_WORDS, 2)
        opening = host.part(0, host.run_near(0, words[0], False)[1])
        parts = [opening, donor.part(*donor.run_near(rng.random(), words[1], False))]
        text, turns, _ = lay_out(parts, paragraphs=True, break_at_seams=False)
        yield text, [Span(*turns[1][:2])], writing.author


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
    """What the check at 5% says of `text`, and of the passage that `spans` cover, if any."""
    check = diarize.find_intrusions(text, preset=model, language="en")
    named = [passage for passage in check.candidates if passage.author_kind == "language model"]
    record = {"by": by, "p": check.p_value, "named": bool(named), "scores": check.model_scores}
    if spans:
        inside = _covered(spans, len(text))
        judged = inside & _covered(check.sentences, len(text))
        found = _covered(check.candidates, len(text))
        record["found"] = found[judged].sum() / max(judged.sum(), 1)
        record["right"] = inside[found].sum() / max(found.sum(), 1)
        record["itself named"] = _covered(named, len(text))[judged].sum() > judged.sum() / 2
        record["inside"] = [inside[start:end].mean() > 0.5 for start, end in check.sentences]
    return record
