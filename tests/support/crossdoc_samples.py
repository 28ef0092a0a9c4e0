"""The model-written sample essays, and made-up texts by the hundred."""

import random

from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples"
CLASS = EXAMPLES / "crossdoc-class"
ESSAYS = {path.stem: path.read_text(encoding="utf-8") for path in sorted(CLASS.glob("*.txt"))}
NAMES, TEXTS = list(ESSAYS), list(ESSAYS.values())
GROUPS = {frozenset({"libraries", "markets", "railways"}), frozenset({"park", "skating"})}
STRANGERS = [ESSAYS[name] for name in ("allotments", "cycling", "flooding", "markets", "park")]
# In the voice of "allotments".
BEES = (EXAMPLES / "essays" / "one-voice.txt").read_text(encoding="utf-8")
FORMAL = "\n".join(ESSAYS[name] for name in ("libraries", "markets", "railways"))
CONTRACTIONS = r"\b(?:\w+n't|\w+'(?:m|re|ve|ll|d)|(?:it|that|there|he|she|what|who|let|here)'s)\b"
DUTCH = (
    "Elke zaterdag ga ik met de fiets naar de markt, ook als het regent. Ik koop er kaas, brood en "
    "soms een bos bloemen voor mijn moeder. De kooplui kennen mij al jaren en vragen altijd hoe "
    "het thuis gaat. Daarna drink ik koffie op het plein en kijk ik naar de mensen."
)


def groups_of(result, names=NAMES):
    return {frozenset(names[text] for text in group.texts) for group in result.groups}


def shuffled_words(count, words=60):
    """Texts that draw on the vocabulary of one essay each, in turn, and share no sentence."""
    rng, vocabularies = random.Random(0), [text.split() for text in TEXTS]
    return [" ".join(rng.choices(vocabularies[n % len(TEXTS)], k=words)) for n in range(count)]
