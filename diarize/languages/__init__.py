"""What is known of each language, read from the file `<code>.toml` beside this one.

A list in a file is an array, or a string whose entries are separated by white space. Line breaks
inside an entry of an array are dropped. Entries are regular expressions unless they are called
plain. Any table or field may be left out.
"""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

Entries = tuple[str, ...]

_FOLDER = Path(__file__).parent
UNKNOWN = "und"
LANGUAGES = tuple(sorted({path.stem for path in _FOLDER.glob("*.toml")} - {UNKNOWN}))
# The lists that a model was trained with, if it does not name them.
FIRST_WORD_LISTS = ("en", "nl", "el")
# What ISO 639 adds to some names, as in "Swahili (macrolanguage)".
_QUALIFIER = re.compile(r" \(.*")


@dataclass(frozen=True)
class Sentences:
    """Where sentences end."""

    # Plain, in lower case and without the last stop.
    abbreviations: Entries = ()
    # Abbreviations of und.toml that are everyday words here.
    plain_words: Entries = ()
    # No stop, question mark or exclamation mark inside a match ends a sentence.
    inner_marks: Entries = ()
    # A plain sign that serves as the question mark.
    question_mark: Entries = ()
    # Whether a space stands inside each quotation mark.
    spaced_marks: bool = False
    # What continues a sentence after its closing mark, in a script without spaces. In und.toml.
    continuations: Entries = ()


@dataclass(frozen=True)
class WordHabit:
    """A habit counted by word: one that matches `words` in lower case, and not `but_not`."""

    words: Entries
    but_not: Entries = ()


@dataclass(frozen=True)
class Citations:
    """The words in and around a citation."""

    # The lower-case words that any citation may hold: "et", "al".
    linking: Entries = ()
    # Further ones that may stand before a name with a year: "but", "from".
    lead_ins: Entries = ()
    # What announces a source: "see", "adapted from".
    cues: Entries = ()
    # What stands before a page number: "pp".
    locators: Entries = ()
    # What stands for the source cited last: "ibid".
    back_references: Entries = ()
    # What stands in a year's place: "in press".
    undated: Entries = ()
    # The abbreviation among those that is enough to show an entry of a reference list: "n.d.".
    no_date: Entries = ()
    # The lower-case words that may start a surname.
    surname_particles: Entries = ()
    # These three look like names and are none: "March", "Table", "USD".
    months: Entries = ()
    parts: Entries = ()
    units: Entries = ()
    # A bracketed number after these two is no citation: "equation (2)", "three (3)".
    numbered: Entries = ()
    numerals: Entries = ()


@dataclass(frozen=True)
class Layout:
    """The words that show what a line or a paragraph is."""

    # The titles of a reference list.
    reference_titles: Entries = ()
    # Titles of reference lists that may also head a section of prose.
    section_titles: Entries = ()
    # How the title of what follows a reference list starts.
    appendices: Entries = ()
    # The titles of a list of notes.
    note_titles: Entries = ()
    # The two words of "page 2 of 9".
    page: Entries = ()
    page_of: Entries = ()
    # How a numbered heading starts, which is then no running head.
    sections: Entries = ()
    # What stands before a place in a poem or a play: "lines".
    verses: Entries = ()
    # What follows, and what precedes, an apostrophe that is no quotation mark: 'tis, goin'.
    clipped_starts: Entries = ()
    clipped_ends: Entries = ()
    # Plain words that keep their hyphen at the end of a line.
    hyphenated: Entries = ()
    # What stands before the number of a caption, and before the source of a figure.
    captions: Entries = ()
    credits: Entries = ()
    # The label of the list of keywords under an abstract.
    keywords: Entries = ()
    # The label of the note under a table: "note", "abbreviations".
    table_notes: Entries = ()
    # These announce a quotation: a verb at the end of a sentence, and a phrase anywhere in it.
    reporting: Entries = ()
    announcing: Entries = ()
    # A paragraph that ends in one of these is completed by the quotation after it: "that".
    complementisers: Entries = ()


@dataclass(frozen=True)
class FrontMatter:
    """The wording of declarations of authorship, acknowledgements and glossaries.

    Case is ignored and accents may be missing, so no accented letter may stand between square
    brackets. A title matches a whole line, and any other entry from the start of a word.
    """

    declaration_titles: Entries = ()
    # Plain words in lower case. `declaring` is searched only where one of them stands.
    declaration_keys: Entries = ()
    # The formula that opens a declaration: "I hereby declare".
    declaring: Entries = ()
    # What shows that it is about authorship: "my own work".
    claims: Entries = ()
    # What its further sentences speak of: "regulations", "consent".
    declaration_terms: Entries = ()
    thanks_titles: Entries = ()
    # What gives thanks, and what names those who helped or their help: "supervisor", "patience".
    thanking: Entries = ()
    helping: Entries = ()
    # The titles of glossaries and of lists of abbreviations or symbols.
    glossary_titles: Entries = ()


@dataclass(frozen=True)
class FileNames:
    """Plain lower-case words which show that a file or folder is not named after a student."""

    # What any student's work may be called: "essay", "draft".
    generic_words: Entries = ()
    # What a class or a part of one is called: "group".
    group_words: Entries = ()
    # When a class meets: "monday".
    day_words: Entries = ()
    # What a part of a work is called: "chapter".
    part_words: Entries = ()
    # What marks an early version of a work, and the last: "rough", "revised".
    draft_words: Entries = ()
    final_words: Entries = ()


@dataclass(frozen=True)
class Prompts:
    """The wording of what a teacher hands out. Case is ignored, and entries match whole words."""

    # The imperatives that open an instruction: "discuss".
    verbs: Entries = ()
    # What only a prompt or a cover sheet speaks of: "your essay", "student number".
    terms: Entries = ()
    # How a form speaks of the one who signs it: "I", "the undersigned".
    signatories: Entries = ()


@dataclass(frozen=True)
class Language:
    """The contents of one language's file."""

    # Plain: its name in English, and then what its speakers call it.
    names: Entries
    # Words that are tokens of their own before an apostrophe, as French articles are.
    elisions: Entries
    # Tokens that the language's treebank cuts otherwise than English ones, for the annotator.
    treebank_tokens: Entries
    sentences: Sentences
    # Closed classes of plain words, under the names that English has. Case is ignored.
    word_classes: Mapping[str, Entries]
    # By the habit's name. Phrases are searched for in the text as it is written.
    phrase_habits: Mapping[str, Entries]
    word_habits: Mapping[str, WordHabit]
    citations: Citations
    layout: Layout
    front_matter: FrontMatter
    file_names: FileNames
    prompts: Prompts
    # A word processor's style names by kind: plain, without accents, spaces or digits.
    styles: Mapping[str, Entries]


def _value(value: Any) -> Any:
    """Convert the lists in a TOML value to tuples of entries."""
    if isinstance(value, dict):
        return {key: _value(item) for key, item in value.items()}
    if isinstance(value, list):
        return tuple(entry.replace("\n", "") for entry in value)
    return tuple(value.split()) if isinstance(value, str) else value


@cache
def _read(code: str) -> Language:
    data = _value(tomllib.loads((_FOLDER / f"{code}.toml").read_text(encoding="utf-8")))
    return Language(
        names=data.pop("names", ()),
        elisions=data.pop("elisions", ()),
        treebank_tokens=data.pop("treebank_tokens", ()),
        sentences=Sentences(**data.pop("sentences", {})),
        word_classes=data.pop("word_classes", {}),
        phrase_habits=data.pop("phrase_habits", {}),
        word_habits={name: WordHabit(**own) for name, own in data.pop("word_habits", {}).items()},
        citations=Citations(**data.pop("citations", {})),
        layout=Layout(**data.pop("layout", {})),
        front_matter=FrontMatter(**data.pop("front_matter", {})),
        file_names=FileNames(**data.pop("file_names", {})),
        prompts=Prompts(**data.pop("prompts", {})),
        styles=data.pop("styles", {}),
        # A misspelt table remains in `data`, and raises a TypeError here.
        **data,
    )


def lists_for(code: str, word_lists: Collection[str] = FIRST_WORD_LISTS) -> str:
    """The language to count a text in, for a model that was trained with `word_lists`."""
    return code if code in word_lists else UNKNOWN


def load_language(code: str) -> Language:
    """The file of the language `code`, or und.toml if it has none."""
    return _read(lists_for(code, LANGUAGES))


def either(entries: Iterable[str]) -> str:
    """A regular expression that matches any of `entries`, and nothing if there are none."""
    return f"(?:{'|'.join(entries) or '(?!)'})"


def all_entries(field: Callable[[Language], Entries]) -> Entries:
    """The entries that `field` picks from every language."""
    return tuple(dict.fromkeys(entry for code in LANGUAGES for entry in field(_read(code))))


def in_any_language(field: Callable[[Language], Entries]) -> str:
    """`all_entries` as one regular expression, for rules that run before the language is known."""
    return either(all_entries(field))


@cache
def _codes_by_name() -> dict[str, str]:
    """By lower-case name. Where languages share a name, one with a two-letter code has it."""
    from iso639 import iter_langs

    known = sorted((one for one in iter_langs() if one.pt3), key=lambda one: bool(one.pt1))
    return {
        _QUALIFIER.sub("", name).lower(): one.pt1 or one.pt3
        for one in known
        for name in (*one.other_names(), one.name)
    }


def code_of_name(name: str) -> str | None:
    """The shortest ISO 639 code for a lower-case name in English, or for one in a file."""
    own = (code for code in LANGUAGES if name in map(str.lower, _read(code).names))
    return next(own, None) or _codes_by_name().get(name)


def shortest_code(code: str) -> str | None:
    """The shortest ISO 639 code of the language that has `code`, or None if none has."""
    if code in LANGUAGES:
        return code
    # Slow to load, and most texts are in a language that has a file.
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    try:
        found = Lang(code)
    except DeprecatedLanguageValue as error:
        return shortest_code(error.change_to) if error.change_to else code
    except InvalidLanguageValue:
        return None
    return found.pt1 or found.pt3 or code


def language_name(code: str) -> str:
    """The language's name in English, for a reader."""
    if names := load_language(code).names:
        return names[0]
    from iso639 import Lang, is_language

    # The detector answers "zxx" for text in no language, such as a table of numbers.
    if code in (UNKNOWN, "zxx") or not is_language(code):
        return "not recognised"
    return _QUALIFIER.sub("", Lang(code).name)
