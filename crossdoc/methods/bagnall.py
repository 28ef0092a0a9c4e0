"""After Bagnall (2016), reconstructed from the survey by Stamatatos et al.

A recurrent network learns to predict the characters of all the texts, with an output head for
each. Two texts are linked by how much better than usual each one's head predicts the other, and a
group never has more than two. The alphabet, the sizes and the level are this project's choice.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from crossdoc.methods.common import ClusteringInput, LabelsAndLinks, links
from diarize.errors import InputError
from diarize.writers import components

# Every head reads every text, so the work grows with the square of the texts.
MAX_TEXTS = 200
_CHARACTERS_BY_HEADS = 60_000_000
_MOST_CHARACTERS = 6_000
_ALPHABET = 60
_CAPITAL = "\0"
# In standard deviations of the links.
_LINK_THRESHOLD = 3.0


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError("the method bagnall needs torch: install author-diarize[neural]")


def _spelled(text: str) -> str:
    """Accents and capitals become marks of their own, and all digits one."""
    return "".join(
        "0" if c.isdigit() else _CAPITAL + c.lower() if c.isupper() else c
        for c in unicodedata.normalize("NFKD", text)
    )


def _encoded(texts: Sequence[str]) -> list[NDArray[np.int64]]:
    """0 stands for every rare character."""
    most = min(_MOST_CHARACTERS, _CHARACTERS_BY_HEADS // len(texts) ** 2)
    spelled = [_spelled(text[:most])[:most] for text in texts]
    common = Counter("".join(spelled)).most_common(_ALPHABET - 1)
    codes = {character: code for code, (character, _) in enumerate(common, 1)}
    return [np.array([codes.get(character, 0) for character in text]) for text in spelled]


def _affinities(entropies: NDArray[np.float64]) -> NDArray[np.float64]:
    """Standard scores, after removing each text's and each head's mean and spread."""
    others = np.ma.masked_array(-entropies, np.eye(len(entropies), dtype=bool))
    for axis in (0, 1):
        others = others - others.mean(axis=axis, keepdims=True)
    for axis in (0, 1):
        others = others / (others.std(axis=axis, keepdims=True) + 1e-9)
    both = others + others.T
    return np.ma.filled(both / (both.std() + 1e-9), -np.inf)


def answer(inputs: ClusteringInput) -> LabelsAndLinks:
    from crossdoc.methods.recurrent import cross_entropies

    texts = _encoded([" ".join(prose) for prose in inputs.prose])
    affinities = _affinities(cross_entropies(texts, _ALPHABET))
    each, nearest = np.arange(len(texts)), affinities.argmax(axis=1)
    paired = (nearest[nearest] == each) & (affinities[each, nearest] > _LINK_THRESHOLD)
    return components(len(texts), each[paired], nearest[paired]), links(ndtr(affinities / 2))
