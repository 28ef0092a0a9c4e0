"""How many words a text has, also in a script without spaces."""

import math
import re

# Characters as the inside of a regular expression's class.
HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3041-\u30ff\uff66-\uff9f"
# Thai, Lao, Burmese and Khmer put a space after a clause, and none between words.
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
# Roughly how many characters make a word.
_WORD_LENGTHS = {HAN: 1.6, KANA: 2.2, SOUTHEAST_ASIAN: 4.5}
_RUNS = {re.compile(f"[{script}]+"): length for script, length in _WORD_LENGTHS.items()}
SPACELESS = re.compile(f"[{''.join(_WORD_LENGTHS)}]")


def count_words(text: str) -> int:
    """Count the words between white space, or estimate them in a script without spaces."""
    if text.isascii() or not SPACELESS.search(text):
        return len(text.split())
    estimate = 0.0
    for run, length in _RUNS.items():
        estimate += sum(map(len, run.findall(text))) / length
        text = run.sub(" ", text)
    return math.ceil(estimate) + sum(any(map(str.isalnum, word)) for word in text.split())


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
