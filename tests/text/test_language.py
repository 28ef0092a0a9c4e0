import py3langid
import pytest

import diarize
from diarize.languages import language_name
from diarize.text.language import detect_language, language_code
from tests.support.crossdoc_samples import BEES, DUTCH

AFRIKAANS = (
    "Elke Saterdag ry ek met die fiets na die mark, ook as dit reën. Ek koop daar kaas, brood en "
    "soms 'n bos blomme vir my ma. Die handelaars ken my al jare en het altyd gevra hoe dit by die "
    "huis gaan. Daarna het ek voor die kerk gaan sit om koffie uit 'n beker te drink."
)
GERMAN = (
    "Jeden Samstag fahre ich mit dem Rad zum Markt, auch wenn es regnet. Ich kaufe dort Käse, Brot "
    "und manchmal Blumen für meine Mutter. Die Händler kennen mich seit Jahren. "
)
FRENCH = "Chaque samedi, je vais au marché à vélo, même quand il pleut. J'y achète du pain."
PORTUGUESE = "Todos os sábados vou de bicicleta à feira, mesmo quando chove. Não compro muito."
SPANISH = "Cada sabado yo voy a el mercado en bici. Me gusta comprar los flores por mi mama."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (BEES, "en"),
        (DUTCH, "nl"),
        (AFRIKAANS, "af"),
        (BEES[:600] + GERMAN * 20, "de"),
        ("The rain fell all day.", "en"),
        (FRENCH, "fr"),
        (PORTUGUESE, "pt"),
        (SPANISH, "es"),
    ],
    ids=["English", "Dutch", "Afrikaans", "English abstract", "one sentence", "fr", "pt", "es"],
)
def test_a_language_is_told_from_its_neighbours(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize("other", [DUTCH, AFRIKAANS, GERMAN, FRENCH, "我每天早上去市场买菜。"])
def test_english_that_turns_into_another_language_gets_the_detectors_answer(one_voice, other):
    for length in range(0, 1801, 150):
        text = (one_voice[:length] + " " + other * 200)[:1800]
        sample = " ".join(text[start : start + 500] for start in range(0, len(text), 500))
        assert detect_language(text) == py3langid.classify(sample)[0]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", "en EN en-GB eng English"),
        ("nl", "nld dut Dutch Nederlands nl_BE"),
        ("el", "gr gre ell Greek Ελληνικά"),
        ("es", "spa Spanish español"),
        ("it", "ita Italian"),
        ("sw", "swa Swahili"),
        ("he", "iw heb Hebrew"),
        ("yue", "yue"),
        ("tl", "tl"),
        ("und", "und"),
    ],
)
def test_a_language_is_known_by_any_code_or_name(code, names):
    assert {language_code(name) for name in names.split()} == {code}


@pytest.mark.parametrize("language", ["", "auto", "12", "xx", "zz-GB", "xyz", 7])
def test_what_names_no_language_is_refused(language):
    with pytest.raises(diarize.InputError, match="language must be a code"):
        language_code(language)


def test_a_reader_sees_a_plain_name():
    names = [language_name(code) for code in ("en", "el", "uk", "sw", "zxx", "und", "??")]
    assert names == ["English", "Greek", "Ukrainian", "Swahili", *["not recognised"] * 3]
