"""Declarations, acknowledgements and glossaries, and the prose that must not pass for them."""

import pytest

from diarize.languages import LANGUAGES
from diarize.text.document import prepare
from diarize.text.reading import read_bytes

ESSAY = (
    "The river rose slowly through the night, and nobody in the village thought of leaving. By "
    "morning the lower fields were under water, and the road to the town had gone as well.\n\n"
    "My friend and I helped to carry the school's books upstairs. We were there until dark, and "
    "the caretaker made us tea on a camping stove."
)
COPIED = (
    "Floods redistribute sediment across the whole plain. Their frequency depends on the use of "
    "the land upstream. Drainage shortens the time that rain takes to reach the channel. The peak "
    "therefore arrives sooner and stands higher."
)
# For each language: a declaration, thanks and a glossary, each under its title.
SAMPLES = {
    "en": (
        "Statement of Originality\n\nI certify that I have written this report myself. Ideas "
        "from other sources are marked. I accept the regulations of the faculty.",
        "Acknowledgements\n\nI am grateful to Dr. Vos, who read three drafts. She never lost "
        "heart.\n\nThanks also go to my parents for their patience.",
        "Appendix B: Glossary and symbols",
    ),
    "de": (
        "Eidesstattliche Erklärung\n\nHiermit versichere ich, dass ich diesen Bericht "
        "selbstständig verfasst habe. Übernommene Stellen sind kenntlich gemacht.",
        "Danksagung\n\nIch danke Frau Vos für ihre Zeit. Ihre Anregungen haben mir viel genützt.",
        "Abkürzungsverzeichnis",
    ),
    "el": (
        "ΥΠΕΥΘΥΝΗ ΔΗΛΩΣΗ\n\nΔηλώνω ότι το κείμενο αυτό είναι δική μου εργασία. Όλες οι πηγές "
        "βρίσκονται στο τέλος του.",
        "ΕΥΧΑΡΙΣΤΙΕΣ\n\nΕυχαριστώ την κυρία Βος για τον χρόνο της. Η υπομονή της ήταν μεγάλη.",
        "ΓΛΩΣΣΑΡΙ",
    ),
    "es": (
        "Declaración de autoría\n\nYo, Ana Vos, declaro que este informe es de mi autoría. "
        "Conozco el reglamento de la facultad.",
        "Agradecimientos\n\nAgradezco a la señora Vos su tiempo. Sus consejos fueron muy útiles.",
        "Lista de abreviaturas y siglas",
    ),
    "fr": (
        "Déclaration sur l'honneur\n\nJe soussignée, Anne Vos, certifie avoir rédigé ce texte "
        "moi-même. Les emprunts y sont signalés.",
        "Remerciements\n\nJe remercie madame Vos pour son temps. Ses conseils m'ont bien servi.",
        "Liste des abréviations",
    ),
    "nl": (
        "Verklaring eigen werk\n\nHierbij verklaar ik dat dit stuk mijn eigen werk is. Het is "
        "nergens anders ingeleverd.",
        "Dankwoord\n\nIk wil mevrouw Vos bedanken voor haar tijd. Haar geduld was groot.",
        "Verklarende woordenlijst",
    ),
    "pt": (
        "Declaração de autoria\n\nDeclaro que este relatório é da minha autoria. Conheço o "
        "regulamento da faculdade.",
        "Agradecimentos\n\nAgradeço à senhora Vos o seu tempo. Os seus conselhos foram úteis.",
        "Glossário",
    ),
}
TERMS = {
    "Aquifer": "A layer of rock or gravel that holds water and lets it pass to wells and springs.",
    "Catchment": "All the land from which rain drains to one river, and so to one mouth.",
    "Levee": "A bank along a river that is built or left by floods. It holds back high water.",
    "Spate": "A sudden rise of a stream after heavy rain in the hills above it.",
    "Weir": "A low dam over which the water flows, and which keeps its level steady.",
}


def assert_only_the_essay_is_judged(part, kind):
    for text in (f"{part}\n\n{ESSAY}", f"{ESSAY}\n\n{part}"):
        document = prepare(text, language="en")
        assert document.prose == prepare(ESSAY, language="en").prose
        assert kind in {span.kind for span in document.set_aside}


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_kind_in_each_language(code):
    declaration, thanks, title = SAMPLES[code]
    entries = "\n\n".join(f"{term}: {meaning}" for term, meaning in TERMS.items())
    assert_only_the_essay_is_judged(declaration, "declaration")
    assert_only_the_essay_is_judged(declaration.partition("\n\n")[2], "declaration")
    assert_only_the_essay_is_judged(thanks, "acknowledgements")
    assert_only_the_essay_is_judged(f"{title}\n\n{entries}", "glossary")


@pytest.mark.parametrize(
    "declaration",
    [
        "On my honor, I have neither given nor received help with this paper.",
        "This essay is entirely my own work. It has not been submitted for any other course.",
        "By submitting this file, I agree that it may be checked for plagiarism.",
        "I, Imke Varley, confirm that:\n\n1. The text below is my own work.\n\n2. It is of the "
        "length that was set.\n\n3. Every quotation has its source.",
        "Declaration\n\nNo part of this text has been presented for another degree.",
    ],
)
def test_forms_of_a_declaration(declaration):
    assert_only_the_essay_is_judged(declaration, "declaration")


@pytest.mark.parametrize(
    "entry", ["{}: {}", "{} – {}", "{}—{}", "- {} = {}", "{}\n\n{}", "{} {}", "{}. {}"]
)
def test_forms_of_a_glossary(entry):
    entries = "\n\n".join(entry.format(*item) for item in TERMS.items())
    assert_only_the_essay_is_judged(f"Glossary\n\n{entries}", "glossary")


def test_terms_that_only_their_type_sets_apart_need_no_order():
    entries = "\n\n".join(" ".join(item) for item in reversed(TERMS.items()))
    assert_only_the_essay_is_judged(f"Glossary\n\n{entries}", "glossary")


def test_titles_that_a_file_marks_as_headings_count():
    thanks = SAMPLES["en"][1]
    text = read_bytes(f"# Floods\n\n{ESSAY}\n\n## 7. {thanks}".encode(), "a.md")
    assert prepare(text).prose == prepare(ESSAY).prose


@pytest.mark.parametrize(
    "opening",
    [
        "Acknowledgements\n\n",
        "Acknowledgements\n\nI thank my teacher. ",
        "Acknowledgements\n\nI thank my teacher.\n\n",
        "Declaration\n\n",
        "Declaration\n\nI declare that this is my own work. ",
        "I declare that this is my own work.\n\n",
        "Glossary\n\n",
        "Glossary\n\nFloods: ",
    ],
)
def test_a_passage_cannot_be_hidden_under_a_title(opening):
    judged = " ".join(prepare(f"{ESSAY}\n\n{opening}{COPIED}\n\n{COPIED}").prose)
    assert judged.count(COPIED) == 2


@pytest.mark.parametrize(
    ("title", "paragraph", "most"),
    [
        ("Acknowledgements", "Thanks to drainage, rain {} reaches the channel sooner. " * 5, 600),
        ("Declaration", "I declare that flood {} is not caused by plagiarism. " * 5, 400),
        ("Glossary", "Point {}: " + COPIED.partition(" Drainage")[0], 400),
    ],
)
def test_each_kind_has_a_limit(title, paragraph, most):
    text = "\n\n".join([title, *(paragraph.replace("{}", str(n)) for n in range(60))])
    aside = sum(len(text[start:end].split()) for start, end, _ in prepare(text).set_aside)
    assert most / 2 < aside <= most + 1


@pytest.mark.parametrize(
    "prose",
    [
        "I would like to thank you for reading my letter.",
        "I declare that the old bridge was the better one.",
        "Plagiarism is common, since pupils seldom trust their own work.",
        "In this essay I describe my own work at the bakery.",
        "We confirm the finding that both sources dry up in August.",
    ],
)
def test_prose_with_the_same_words_stays(prose):
    assert prepare(f"{prose}\n\n{ESSAY}\n\n{prose}").set_aside == ()
