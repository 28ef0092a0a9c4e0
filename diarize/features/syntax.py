"""Features from parts of speech and dependency trees."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.features.items import Items, item_hash
from diarize.text.annotation import Annotation, Word

Sentence = Sequence[Word]

_TAGS = {
    "nouns": "NOUN",
    "proper nouns": "PROPN",
    "verbs": "VERB",
    "auxiliaries": "AUX",
    "adjectives": "ADJ",
    "adverbs": "ADV",
    "pronouns": "PRON",
    "determiners": "DET",
    "adpositions": "ADP",
    "particles": "PART",
    "numerals": "NUM",
    "coordinating conjunctions": "CCONJ",
    "subordinating conjunctions": "SCONJ",
}
_RELATIONS = {
    "adverbial clauses": "advcl",
    "clauses that modify a noun": "acl",
    "complement clauses": "ccomp",
    "open complements": "xcomp",
    "coordinated phrases": "conj",
    "appositions": "appos",
    "compound nouns": "compound",
    "adjectives that modify a noun": "amod",
    "nouns that modify a noun": "nmod",
    "direct objects": "obj",
    "copulas": "cop",
    "clauses set side by side": "parataxis",
}


def occurrences(items: Iterable[Iterable[str]]) -> Items:
    """Hash the strings `items`, given unit by unit."""
    found = [(unit, item_hash(item)) for unit, own in enumerate(items) for item in own]
    units, hashes = np.array(found, dtype=np.int64).reshape(-1, 2).T
    return Items(units, hashes.astype(np.uint64))


_SHAPES: dict[str, Callable[[int, Word], bool]] = {
    "passive auxiliaries": lambda _, word: word.relation == "aux:pass",
    "words before their head": lambda index, word: index < word.head,
    "words far from their head": lambda index, word: (
        word.head >= 0 and word.tag != "PUNCT" and abs(index - word.head) > 5
    ),
}


def tag_rates(annotation: Annotation) -> dict[str, NDArray[np.float64]]:
    """For each part of speech, its count in each sentence."""
    tags = [Counter(word.tag for word in words) for words in annotation.sentences]
    return {name: np.array([own[tag] for own in tags], np.float64) for name, tag in _TAGS.items()}


def syntax_rates(annotation: Annotation) -> dict[str, NDArray[np.float64]]:
    """Count parts of speech and, for parsed text, dependency relations in each sentence."""
    sentences, found = annotation.sentences, tag_rates(annotation)
    if annotation.parsed:
        links = [Counter(word.relation.split(":")[0] for word in words) for words in sentences]
        for name, link in _RELATIONS.items():
            found[name] = np.array([own[link] for own in links], np.float64)
        for name, holds in _SHAPES.items():
            counts = [sum(map(holds, range(len(words)), words)) for words in sentences]
            found[name] = np.array(counts, np.float64)
    return found
