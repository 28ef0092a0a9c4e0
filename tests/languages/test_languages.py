"""Each language's own rules. All sample sentences are model-written."""

import re
from dataclasses import fields, replace

import numpy as np
import pytest

import diarize
from diarize.features.habits import count_habits
from diarize.features.items import Units
from diarize.features.word_lists import PATTERN_HABITS, WORD_CLASSES
from diarize.languages import LANGUAGES, load_language
from diarize.text.document import prepare
from diarize.text.words import count_words
from diarize.writers.model import load_model
from diarize.writers.profiles import profile

AND = "commas before 'and' or 'or'"
ABSTRACT = "abstract nouns such as -tion and -ness"
LY, ING, ED = (f"words ending in -{ending}" for ending in ("ly", "ing", "ed"))
CHINESE = "每个星期六我都骑自行车去市场，即使下雨也不例外。我在那里买奶酪、面包和鲜花。"
JAPANESE = "毎週土曜日、私は雨の日でも自転車で市場へ行きます。そこでチーズとパンを買います。"
THAI = "ทุกวันเสาร์ฉันขี่จักรยานไปตลาดแม้ว่าฝนจะตกก็ตาม ฉันซื้อขนมปังและดอกไม้ให้แม่ที่นั่นเป็นประจำ "


def counted(language, habit, text):
    habits = count_habits(Units(["Other.", text], language))
    before, found = habits.counts[:, habits.names.index(habit)]
    assert before == 0
    return found


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_language_file_is_well_formed(code):
    language = load_language(code)
    assert tuple(language.word_classes) == WORD_CLASSES
    words = [word for own in language.word_classes.values() for word in own]
    assert len(words) == len({word.lower() for word in words}) > 200
    assert {*language.phrase_habits, *language.word_habits} <= {*PATTERN_HABITS}
    assert not language.phrase_habits.keys() & language.word_habits.keys()
    for table in (language.citations, language.layout, language.front_matter):
        for field in fields(table):
            # The rules that join these number their own groups.
            assert not any(re.compile(entry).groups for entry in getattr(table, field.name))


@pytest.mark.parametrize("code", [*LANGUAGES, "it"])
def test_every_language_has_the_same_habits(code):
    assert count_habits(Units(["A b."], code)).names == count_habits(Units(["A."], "und")).names


@pytest.mark.parametrize(
    ("language", "habit", "right", "wrong"),
    [
        ("en", AND, "tea, or milk|tea, and milk", "it is, of course|we ate, en route|so, order"),
        ("en", "commas before 'which' or 'who'", "Ann, who left", "live, die and rot"),
        ("en", "American spellings", "color|emphasize|traveled", "size|maize|prizes|seized"),
        ("en", "British spellings", "behaviour|criticised|metres", "hour|promise|analyses|raised"),
        ("en", "British spellings", "organisation|favourite", "exercise|otherwise|surprising"),
        ("en", LY, "Finally|only|deeply", "family|apply|supply|Italy|July|rely|fly"),
        ("en", ING, "being|bringing|trying", "thing|nothing|king|bring|during|morning"),
        ("en", ED, "used|agreed|needed", "need|indeed|bed|red|hundred|speed"),
        ("en", ABSTRACT, "decision|abilities|kindness", "city|hence|moment|parties|Lawrence"),
        (
            "en",
            "passives",
            "it is used|it was not made",
            "it is often|it is indeed|we are men",
        ),
        ("en", "contractions", "don't|we've|it's", "Ann's|rock'n'roll|the 'd' key"),
        ("en", "spaces before punctuation", "yes , no", "yes ... no|so . . . on|fun :)|of .5"),
        ("en", "missing spaces after punctuation", "yes,and|end.Then", "www.bees.org|bees.com"),
        ("nl", AND, "thee, of melk", "thee, or melk"),
        ("nl", "contractions", "z'n fiets|op 't dak", "zo'n fiets|de 't' van thee"),
        ("nl", ED, "", "goed|deed"),
        ("nl", "passives", "het wordt vaak gebruikt", "het is open|hij was tegen"),
        ("el", LY, "ακριβώς", "καθώς|πώς"),
        ("el", ING, "λέγοντας|μιλώντας", "παράγοντας"),
        ("es", AND, "pan, y vino", "pan, en casa|pan, yo no"),
        ("es", LY, "lentamente", "mente"),
        ("es", ING, "hablando|diciéndole", "cuando|Fernando|entiendo"),
        ("es", "negations", "nunca", "nuca"),
        ("de", "commas before 'but'", "klein, aber fein", "klein, abermals"),
        ("de", ABSTRACT, "Freiheit|Meinungen", "jung|gesungen"),
        ("fr", "articles", "l'homme|L'eau", "aujourd'hui"),
        ("fr", LY, "vraiment|lentement", "moment|gouvernement|comment"),
        ("fr", "spaces before punctuation", "oui , non", "Quoi ?|oui ; non"),
        ("pt", ING, "dizendo", "quando|lindo"),
        ("pt", "British spellings", "", "colour"),
    ],
)
def test_a_habit_counts_what_its_name_says(language, habit, right, wrong):
    expected = {text: 1 for text in right.split("|") if text} | dict.fromkeys(wrong.split("|"), 0)
    assert {text: counted(language, habit, text) for text in expected} == expected


def test_linking_counts_without_the_lists_that_its_model_lacks():
    texts = [["Nosotros hablamos lentamente, y ella nunca escucha."]]
    network = replace(load_model().network.only(["en"]), word_lists=("en",))
    spanish, unknown = profile(texts, "es", network), profile(texts, "und", network)
    assert np.array_equal(spanish.habits.counts, unknown.habits.counts)
    assert np.array_equal(spanish.items.indices, unknown.items.indices)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", "Er kam am 9. November nach Hause. |Es gab z. B. Brot, d. h. Roggenbrot. |Gut."),
        ("de", "Das war im 19. Jahrhundert üblich. |Sie wurde 30. |Dann zog sie um."),
        ("de", "Berlin, 3. Mai 1920. |Vgl. dazu Bd. 2, S. 14 unten. |„Wer?“ fragte er."),
        ("es", "Llegó la Sra. Ruiz. |¿Quién es? |¡Qué frío! |¿Vienes? preguntó ella."),
        ("es", "Vive en EE. UU. desde mayo. |Vio un ave. |Era blanca."),
        ("fr", "« Il pleut ! » |Elle sortit. |Pourquoi ? |M. Roux le sait. |Cela a un sens. |Oui."),
        ("fr", "« Tu viens ? » dit-il. |« Non. |Je reste. » |Il partit."),
        ("fr", 'Il dit "oui" et partit. |"Non", dit-elle.'),
        ("pt", "A Sra. Lopes falou com D. Maria. |Depois saiu."),
        ("zh", "下雨了。|你去吗？|我去！|他说：“好。”|“走吧。”|我们走了。"),
        ("ja", "「行きます。」と彼は言った。|本当ですか？|はい。"),
        ("th", THAI.strip().replace(" ", " |")),
    ],
)
def test_sentences_end_where_the_language_ends_them(language, sentences):
    text = sentences.replace("|", "")
    found = prepare(text, language=language, prose_only=False).sentences
    assert [text[start:end] for start, end in found] == [s.strip() for s in sentences.split("|")]


@pytest.mark.parametrize(
    ("text", "words"),
    [("", 0), ("two words", 2), ("één - twee", 3), ("我喜欢 Python 语言。", 5), ("ありがとう", 3)],
)
def test_words_are_counted_with_or_without_spaces(text, words):
    assert count_words(text) == words


@pytest.mark.parametrize("sample", [CHINESE, JAPANESE, THAI], ids=["zh", "ja", "th"])
@pytest.mark.parametrize("between", ["", "\n\n"], ids=["one paragraph", "paragraphs"])
def test_a_text_without_spaces_is_not_too_short(sample, between):
    text = between.join([sample * 3] * 8)
    assert prepare(text).words > 400
    for result in (diarize.segment(text), diarize.find_intrusions(text)):
        assert not any("too short" in note for note in result.notes)
