"""What the fields of Word and of reference managers say about their text."""

import re

_KINDS = {
    "contents": re.compile(r"\s*(?:TOC|INDEX)\b"),
    "references": re.compile(
        r"\s*(?:ADDIN\s+)?(?:BIBLIOGRAPHY|(?:ZOTERO|CSL)_BIBL|EN\.REFLIST|RW\.BIB"
        r"|Mendeley[ _]Bibliography|CitaviBibliography|EndNote\.ReferenceList|JR_bib)",
        re.IGNORECASE,
    ),
    "citation": re.compile(
        r"\s*(?:ADDIN\s+)?(?:CITATION\b|ZOTERO_(?:ITEM|CITATION|BREF)|CSL_CITATION|(?:EN|RW)\.CITE"
        r"|Mendeley[ _](?:Citation|Bookmark)|Citavi(?:Placeholder|\.PLACEHOLDER)|PAPERS2_CITATIONS"
        r"|paperpile_citation|EndNote\.Citation|JR_cite|JABREF_)",
        re.IGNORECASE,
    ),
}


def kind_of_field(instruction: str | None) -> str | None:
    """The kind of text in a field, a content control, a reference mark or a section."""
    return next((kind for kind, start in _KINDS.items() if start.match(instruction or "")), None)


def kind_of_bookmark(name: str | None) -> str | None:
    """Like `kind_of_field`, but only for a name with "_": people also name bookmarks "index"."""
    return kind_of_field(name) if "_" in (name or "") else None
