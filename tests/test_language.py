import subprocess
import sys

import pytest
from crossdoc_samples import BEES, DUTCH

from diarize.text.language import detect_language

AFRIKAANS = (
    "Elke Saterdag ry ek met die fiets na die mark, ook as dit reën. Ek koop daar kaas, brood en "
    "soms 'n bos blomme vir my ma. Die handelaars ken my al jare en het altyd gevra hoe dit by die "
    "huis gaan. Daarna het ek voor die kerk gaan sit om koffie uit 'n beker te drink."
)
GERMAN = (
    "Jeden Samstag fahre ich mit dem Rad zum Markt, auch wenn es regnet. Ich kaufe dort Käse, Brot "
    "und manchmal Blumen für meine Mutter. Die Händler kennen mich seit Jahren. "
)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (BEES, "en"),
        (DUTCH, "nl"),
        (AFRIKAANS, "af"),
        (BEES[:600] + GERMAN * 20, "de"),
        ("The rain fell all day.", "en"),
    ],
    ids=["English", "Dutch", "Afrikaans", "English abstract", "one sentence"],
)
def test_a_language_is_told_from_its_neighbours(text, language):
    assert detect_language(text) == language


def test_a_plain_essay_does_not_wait_for_the_language_model():
    code = (
        "import sys; from diarize.text.language import detect_language;"
        "print(detect_language(sys.stdin.buffer.read().decode()), 'py3langid' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], input=BEES.encode(), capture_output=True)
    assert done.stdout.split() == [b"en", b"False"]
