"""Folds of people's and models' texts that share no writer, topic or school prompt."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.datasets.corpus import Writing
from recipes.generated.corpus import LANGUAGE, LabelledText, from_writing, read_generated
from recipes.prose_corpora import Prose, corpus_shares, kept, split, training_prose

# These answer the prompts of `school-en`, but do not say which.
SCHOOL_SOURCES = ("outfox", "hart/essay")
_TEXTS_OF_A_PROMPT = 60
# One topic in so many is measured on.
_TOPICS_FOR_ONE_MEASURED = 5
# The sentences by people that are learned from, and the most that one text gives.
_PEOPLES_SENTENCES, _SENTENCES_OF_A_TEXT = 330_000, 90


class ModelTexts(NamedTuple):
    """Texts by language models. The two lists share no topic."""

    training: list[LabelledText]
    measured: list[LabelledText]


def with_prompts(texts: Sequence[LabelledText], writings: Sequence[Writing]) -> list[LabelledText]:
    """Each school essay gets the nearest prompt as its group.

    A prompt seen only in models' essays would otherwise be learned as a sign of a model.
    """
    essays = defaultdict(list)
    for writing in writings:
        if writing.corpus == "school-en":
            essays[writing.topic].append(writing.text)
    vectorizer, prompts = TfidfVectorizer(stop_words="english"), list(essays)
    centres = vectorizer.fit_transform(" ".join(essays[p][:_TEXTS_OF_A_PROMPT]) for p in prompts)
    school = [text for text in texts if text.source in SCHOOL_SOURCES]
    similarities = vectorizer.transform(" ".join(text.sentences) for text in school) @ centres.T
    nearest = dict(zip(school, similarities.toarray().argmax(axis=1), strict=True))
    return [replace(t, group=prompts[nearest[t]]) if t in nearest else t for t in texts]


def _drawn(group: str, count: int) -> int:
    return int.from_bytes(sha256(f"{count} {group}".encode()).digest()[:4]) % count


def _model_texts() -> ModelTexts:
    folds, measured = split()
    school = measured.get("school-en", [])
    texts = with_prompts(list(read_generated()), [*school, *(w for fold in folds for w in fold)])
    prompts, found = {writing.topic for writing in school}, ModelTexts([], [])
    for text in texts:
        if text.source in SCHOOL_SOURCES:
            is_measured = text.group in prompts
        else:
            is_measured = text.kind == "hybrid" or not _drawn(text.group, _TOPICS_FOR_ONE_MEASURED)
        (found.measured if is_measured else found.training).append(text)
    return found


@cache
def model_texts() -> ModelTexts:
    """The school prompts of the measured writers are measured on, and a fifth of other topics.

    So are the texts that a person and a model wrote together, as those people are in no fold.
    """
    return kept("model-texts", _model_texts)


def _peoples_texts(
    writings: Sequence[Writing], sentences: int, rng: np.random.Generator
) -> list[LabelledText]:
    """About so many sentences, of which each corpus has its usual share."""
    prose = training_prose()
    english = [w for w in writings if w.language == LANGUAGE and w in prose]
    shares, taken, texts = corpus_shares(english), Counter[str](), []
    for writing in (english[index] for index in rng.permutation(len(english))):
        if taken[writing.corpus] < sentences * shares[writing.corpus]:
            whole = prose[writing]
            # Half of the long texts give their end, as a conclusion reads most like a model.
            rows = (
                slice(_SENTENCES_OF_A_TEXT)
                if rng.random() < 0.5
                else slice(-_SENTENCES_OF_A_TEXT, None)
            )
            part = Prose(whole.sentences[rows], whole.opens_paragraph[rows])
            texts.append(from_writing(writing, part))
            taken[writing.corpus] += len(texts[-1].sentences)
    return texts


def labelled_folds(
    folds: Sequence[Sequence[Writing]], texts: Sequence[LabelledText], rng: np.random.Generator
) -> list[list[LabelledText]]:
    """A sample of the English writings of each fold, and its share of the models' `texts`.

    A school essay joins the fold of its prompt. Any other text goes by a hash of its group.
    """
    prompts = {w.topic: n for n, fold in enumerate(folds) for w in fold if w.corpus == "school-en"}
    labelled = [_peoples_texts(fold, _PEOPLES_SENTENCES // len(folds), rng) for fold in folds]
    for text in texts:
        if text.is_for_training:
            labelled[prompts.get(text.group, _drawn(text.group, len(folds)))].append(text)
    return labelled
