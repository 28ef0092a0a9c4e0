"""Each kind of text that is set aside, and the look-alikes that must stay."""

import textwrap

import pytest

from diarize.spans import SetAside
from diarize.text.document import prepare
from diarize.text.source import SourceText

BEFORE = "The river rose slowly through the night, and nobody in the village thought of leaving."
AFTER = "By morning the lower fields were under water, and the road to the town had gone as well."
APA = "Author, A. (2001). Floods. Example Press."
MLA = 'Critic, Anne. "Rivers." Example Review, vol. 2, 1999, pp. 1-9.'


def aside(text, **options):
    return [(text[start:end], kind) for start, end, kind in prepare(text, **options).set_aside]


@pytest.mark.parametrize(
    ("sentence", "quoted", "prose"),
    [
        ("The mayor said, {}", '"We are staying here."', "The mayor said."),
        ("The mayor said {}.", "“we are staying here”", "The mayor said."),
        ("{} the mayor told them.", '"Stay here. It is safe,"', "The mayor told them."),
        ("{} the mayor asked them.", '"Is it safe here?"', "The mayor asked them."),
        ("He wrote {}, and left.", '"It rains. It pours"', "He wrote, and left."),
        ("He wrote {} and left.", "“they call it “the big one” here”", "He wrote and left."),
        ("He wrote {} and left.", "'it's the farmers' own fault'", "He wrote and left."),
        ("He wrote {} and left.", "‘we have no boats’", "He wrote and left."),
        ("He wrote ({}) and left.", '"we have no boats"', "He wrote and left."),
        ("He wrote {} and left.", "``we have no boats''", "He wrote and left."),
        ("Hij zei {} en ging.", "„wij blijven gewoon hier”", "Hij zei en ging."),
        ("Hij zei {} en ging.", ",,wij blijven gewoon hier''", "Hij zei en ging."),
        ("Hij zei {} en ging.", "'wij zijn 's avonds thuis'", "Hij zei en ging."),
        ("Ο δήμαρχος είπε {}.", "«θα μείνουμε όλοι εδώ»", "Ο δήμαρχος είπε."),
        ("Le maire dit {} et part.", "« nous restons tous ici »", "Le maire dit et part."),
        ("{} he said.", '"We are staying here,"', None),
        ("{}", '"We are staying. Nobody leaves."', None),
    ],
)
def test_inline_quotations(sentence, quoted, prose):
    sentence = sentence.format(quoted)
    text = f"{BEFORE} {sentence} {AFTER}"
    document = prepare(text)
    assert aside(text) == [(quoted, "quotation")]
    assert [text[start:end] for start, end in document.sentences] == [BEFORE, sentence, AFTER]
    assert document.prose == tuple(filter(None, (BEFORE, prose, AFTER)))


@pytest.mark.parametrize("mark", "\"'")
def test_a_quotation_of_several_paragraphs(mark):
    quoted = f"{mark}It rained all week.\n\n{mark}Then it stopped.\n\n{mark}We went home.{mark}"
    text = f"{BEFORE} The diary goes on: {quoted} {AFTER}"
    assert aside(text) == [(quoted, "quotation")]
    assert prepare(text).prose == (BEFORE, "The diary goes on.", AFTER)


@pytest.mark.parametrize(
    "stray", ['He said "never again.', 'It was over" at last.', "He said 'no."]
)
@pytest.mark.parametrize("gap", [" ", "\n\n"])
@pytest.mark.parametrize("quoted", ['"we are staying here"', "'we are staying here'"])
def test_a_stray_mark_harms_no_other_pair(stray, gap, quoted):
    text = gap.join([stray, BEFORE, f"She wrote {quoted} on the door.", AFTER])
    assert aside(text) == [(quoted, "quotation")]


@pytest.mark.parametrize(
    "citation",
    [
        " (Author, 2001)",
        " (Author & Other, 2001a, pp. 3-5; Third et al., 1999)",
        " (see, e.g., Author, n.d.)",
        " (Author 2001: 33)",
        " (Critic 23)",
        ' ("Rivers" 4-5)',
        " (ibid.)",
        " (zie Van der Auteur, 2001, blz. 4)",
        " (βλ. Συγγραφέας κ.ά., 2001, σελ. 4)",
        " [12]",
        " [1, 3–5]",
        " [1][2]",
        "[^note]",
        "¹²",
    ],
)
@pytest.mark.parametrize("order", ["{}.", ".{}"])
def test_citations(citation, order):
    first = BEFORE[:-1] + order.format(citation)
    text = f"{first} {AFTER}"
    document = prepare(text)
    assert aside(text) == [(citation.strip(), "citation")]
    assert document.prose == (BEFORE, AFTER)
    assert document.sentences == ((0, len(first)), (len(first) + 1, len(text)))


def test_brackets_emptied_of_quotations_go_too():
    text = 'Her endings ("and nothing more", "and then I leave") are weak.'
    assert prepare(text).prose == ("Her endings are weak.",)


def test_a_year_after_a_name_that_opens_a_paragraph():
    assert aside(f"{BEFORE}\n\nAuthor (2001) gives the levels.") == [("(2001)", "citation")]


def test_a_short_quotation_is_set_aside_when_it_has_a_source():
    assert aside('They called it "biblical" (12).') == [
        ('"biblical"', "quotation"),
        ("(12)", "citation"),
    ]


@pytest.mark.parametrize(
    "prose",
    [
        "The farmers' sons didn't mind the '90s, or the neighbours' dogs.",
        "'s Avonds staan de auto's bij Thomas' huis, en 't regent.",
        "Γι' αυτό θα 'ναι μακριά απ' το σπίτι σ' ένα χρόνο.",
        'The so-called "safe zone" flooded first.',
        'A 12" pipe fed a 3" pipe near the mill.',
        "The flood (the worst since 1953) came in spring (March 1995).",
        "The poet (1809-1865) saw it (see Figure 3) from the bridge (Route 66 runs there).",
        "There were (1) boats and (2) carts, at 2.5 times the price [sic].",
        "A boat cost $5 and a cart $10 for 20 m² of hay.",
        "The soup (Euro 13,00) was served that day (9 Oktober 2012).",
        "We saw cows,6 horses and a goat.",
        "Nobody came.",
        "Why did nobody come?",
        "There were three reasons:",
        "1. The dyke was old and had not been repaired.",
        "Sources in the town said that the dyke had been weak since 1990.",
        "However, Anne. That was the name of the boat that they had built in 1990.",
        "    The dyke was old, and this paragraph merely begins with an indent.",
        "We know that x = 3 holds for all of the rivers in the region.",
    ],
)
def test_ordinary_prose_stays(prose):
    assert aside(f"{BEFORE}\n\n{prose}\n\n{AFTER}") == []


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ("> It rained all week.\n> Then it stopped.", "quotation"),
        ("    It rained all week, and then\n    it stopped for a day (Critic 4).", "quotation"),
        ("\tIt rained all week. (Critic 4)", "quotation"),
        ("The Second Day", "heading"),
        ("2.1 What the village did next", "heading"),
        ("## What next?", "heading"),
        ("ΣΥΜΠΕΡΑΣΜΑΤΑ", "heading"),
        ("| Year | Level |\n|---|---|\n| 1953 | 4.5 |", "table"),
        ("Year\tLevel\n1953\t4.5\n1995\t3.9", "table"),
        ("- Boats\n- Carts and horses", "table"),
        ("```\nPrint this. Then stop.\n\nx\n```", "code"),
        ("def level(day):\n    total = rain[day] * 2\n    return total", "code"),
        ("for (i = 0; i < n; i++) {\n  total += rain[i];\n}", "code"),
        ("Q = A * v (1)", "formula"),
        ("$$\n\\frac{a}{b}\n$$", "formula"),
        ("- 4 -", "page header"),
        ("[^1]: The level is measured at the bridge.", "footnote"),
        ("1 Ibid., p. 4.", "footnote"),
        ("Noten\n1. Het peil wordt bij de brug gemeten.", "footnote"),
        (f"{APA}\n{MLA}", "references"),
        (f"Literatuur\n\n{APA}", "references"),
        ("ΒΙΒΛΙΟΓΡΑΦΙΑ\nΣυγγραφέας, Α. (2001). Πλημμύρες. Αθήνα.", "references"),
        ('[1] A. Author, "Floods," 2001.\n[2] B. Other, "Dykes," 2003.', "references"),
        ("1. Author AB, Other C. Floods. 2001;3:4.\n2. Other C. Dykes. 2003;1:9.", "references"),
        ("Sources:\nhttps://example.org/floods\nwww.example.org", "references"),
    ],
)
def test_blocks_leave_the_rest_as_it_was(block, kind):
    text = f"{BEFORE}\n\n{block}\n\n{AFTER}"
    document = prepare(text)
    assert aside(text) == [(block.strip(), kind)]
    assert document.prose == (BEFORE, AFTER)
    assert document.opens_paragraph == (True, True)
    assert document.judged == (0, len(document.sentences) - 1)
    assert len(document.sentences) > 2


def test_inline_code_and_formulas():
    text = "We call `level(day)` to find $h_t$ for each day."
    assert aside(text) == [("`level(day)`", "code"), ("$h_t$", "formula")]
    assert prepare(text).prose == ("We call to find for each day.",)


def test_a_footnote_that_a_mark_points_to():
    note = "1 The level is measured at the bridge."
    assert aside(f"{BEFORE}1\n\n{note}\n\n{AFTER}") == [("1", "citation"), (note, "footnote")]


@pytest.mark.parametrize("title", ["", "References ", "Works Cited: "])
@pytest.mark.parametrize("appendix", ["", f" {BEFORE} {AFTER}"])
def test_references_in_a_text_without_paragraphs(title, appendix):
    references = f"{title}{APA} {MLA} {APA}"
    assert aside(f"{BEFORE} {AFTER} {references}{appendix}") == [(references, "references")]


def test_references_with_hanging_indents():
    entries = [textwrap.fill(entry, 40, subsequent_indent="    ") for entry in (APA, MLA, APA)]
    references = "\n".join(["References", *entries])
    text = "\n\n".join([textwrap.fill(BEFORE, 40), textwrap.fill(AFTER, 40), references])
    assert aside(text) == [(references, "references")]


def test_lines_without_punctuation_are_judged_when_there_is_nothing_else():
    assert prepare("Rain on the roof\nWater at the door").words == 8


def test_quotations_can_be_kept():
    text = f'"We are staying here," he said (Critic 4).\n\n> {AFTER}'
    assert aside(text, quotations="keep") == [("(Critic 4)", "citation")]
    assert prepare(text, quotations="keep").prose[0] == '"We are staying here," he said.'


def test_without_prose_only_just_what_is_declared_goes():
    text = 'A Title\n- Boats\nHe said "we are staying here" (Critic 4). Not this one.'
    document = prepare(text, prose_only=False, ignore=[(len(text) - 13, len(text))])
    assert document.prose == ("A Title", "- Boats", 'He said "we are staying here" (Critic 4).')
    assert document.set_aside == ((len(text) - 13, len(text), "ignored"),)


@pytest.mark.parametrize("prose_only", [True, False])
def test_a_files_own_marks_are_honoured(prose_only):
    mark = SetAside(0, len(BEFORE), "quotation")
    text = SourceText(f"{BEFORE}\n\n{AFTER}", [mark])
    document = prepare(text, prose_only=prose_only)
    assert (document.set_aside, document.prose) == ((mark,), (AFTER,))
    assert prepare(text, prose_only=prose_only, quotations="keep").prose == (BEFORE, AFTER)


def test_a_marked_heading_still_announces_its_references():
    start = len(BEFORE) + 2
    text = f"{BEFORE}\n\nReferences\n\nFloods, a leaflet of 2001."
    source = SourceText(text, [SetAside(start, start + 10, "heading")])
    assert prepare(source).set_aside == ((start, len(text), "references"),)


def test_ignoring_part_of_a_sentence():
    text = "The river, which was brown, rose all night."
    assert prepare(text, ignore=[(11, 20), (15, 26)]).prose == ("The river, rose all night.",)
    assert prepare(text, ignore=[(11, 20), (15, 26)]).set_aside == ((11, 26, "ignored"),)


def test_everything_can_be_set_aside():
    document = prepare(BEFORE, ignore=[(0, len(BEFORE))])
    assert (document.judged, document.words, document.language) == ((), 0, "en")
    assert document.sentences == ((0, len(BEFORE)),)


@pytest.mark.parametrize("form", [str, str.upper, lambda text: textwrap.fill(text, 25)])
def test_the_template(form):
    task = "Describe a well-known flood and explain what the village could have done. Give reasons."
    text = f"{task}\n\n{BEFORE} It is hard to explain what the village could have done that night."
    assert aside(text, template=form(task)) == [
        (task, "template"),
        ("explain what the village could have done", "template"),
    ]
    assert prepare(text, template=form(task)).prose == (BEFORE, "It is hard to that night.")


def test_notes_give_the_share():
    assert prepare(BEFORE).notes == ()
    assert prepare("Abcd efgh ijkl mnop q [1].").notes == (
        "14% of the text was set aside and not judged: citations (14%).",
    )


def test_notes_warn_of_a_large_share():
    quoted = " ".join(prepare(f'{BEFORE} "{AFTER}"').notes)
    ignored = " ".join(prepare(f"{BEFORE} {AFTER}", ignore=[(0, len(BEFORE))]).notes)
    assert "large share" in quoted
    assert 'quotations="keep"' in quoted
    assert "large share" in ignored
    assert "keep" not in ignored


@pytest.mark.parametrize("between", [" - ", " ", ":\n", "\n\n"])
def test_addresses_with_a_long_label_before_each(between):
    label = "The water board's report on the flood and on what it cost the towns along the river"
    listed = "\n\n".join(f"{label}{between}https://example.org/{name}" for name in "abc")
    assert prepare(f"{BEFORE}\n\n{listed}\n\n{AFTER}").prose == (BEFORE, AFTER)


def test_sentences_that_end_in_an_address_stay():
    text = "\n\n".join(f"{BEFORE} It is told at https://example.org/{name}" for name in "abc")
    assert aside(text) == []


def test_an_unclosed_paragraph_in_a_script_without_spaces_is_no_heading():
    closed = "河水在夜里涨了起来，把村口的老桥冲走了。" * 3
    unclosed = "村里的人只好绕过山头走很远的路，" * 8 + "才能到镇上"
    assert prepare(f"{closed}\n\n{unclosed}\n\n{closed}", language="zh").set_aside == ()
