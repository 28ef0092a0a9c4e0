"""Folds of people's and models' texts that share no writer, topic or school prompt."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.datasets.corpus import Writing
from recipes.generated.corpus import LANGUAGE, LabelledText, from_writing, predates_chat

# These answer the prompts of `school-en`, but do not say which.
SCHOOL_SOURCES = ("outfox", "hart/essay")
_TEXTS_OF_A_PROMPT = 60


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


def split_like(
    texts: Sequence[LabelledText], folds: Sequence[Sequence[Writing]]
) -> list[list[LabelledText]]:
    """A school essay joins the fold of its prompt. Any other text goes by a hash of its group."""
    prompts = {w.topic: n for n, fold in enumerate(folds) for w in fold if w.corpus == "school-en"}
    split: list[list[LabelledText]] = [[] for _ in folds]
    for text in texts:
        drawn = int.from_bytes(sha256(f"{len(folds)} {text.group}".encode()).digest()[:4])
        split[prompts.get(text.group, drawn % len(folds))].append(text)
    return split


def labelled_folds(
    texts: Sequence[LabelledText], folds: Sequence[Sequence[Writing]]
) -> list[list[LabelledText]]:
    """The English writings of each fold, and its share of `texts`."""
    return [
        [*own, *(from_writing(w) for w in fold if w.language == LANGUAGE and predates_chat(w))]
        for own, fold in zip(split_like(texts, folds), folds, strict=True)
    ]
