"""The text that a font's character codes stand for."""

import re
import unicodedata

from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined

from diarize.text.formats.common.symbols import with_symbols

UNKNOWN = "\ufffd"
_LIGATURES = {
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **{"\uf001": "fi", "\uf002": "fl"},
}
# Calibri's ligatures, as Windows's PDF printer misnames them.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "Ō": "ft"}
# By their codes in TeX's two text encodings, for fonts that do not name them.
_TEX_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_TEX = dict([*enumerate(_TEX_LIGATURES, 11), *enumerate(_TEX_LIGATURES, 27)])
# What programs put in a font's Unicode map for a glyph that has no single character.
_NO_LETTER = re.compile("[\0-\x1f\ue000-\uf8ff\ufffd-\uffff]*")
_TEX_SIGNS = re.compile(r"CM(?:B?SY|MI|EX)|MS[AB]M|math|symbol", re.IGNORECASE)


def _named_ligature(font: PDFFont, cid: int) -> str | None:
    """The letters of a glyph that the font's encoding names as a ligature: "fi", "f_f_i"."""
    letters = without_ligatures(getattr(font, "cid2unicode", {}).get(cid, ""))
    return letters if len(letters) > 1 and letters.isalpha() else None


def text_of_code(font: PDFFont, cid: int) -> str:
    """The letters that `font` draws for a character code, or `UNKNOWN`."""
    try:
        text = font.to_unichr(cid)
    except PDFUnicodeNotDefined:
        has_no_ligatures = font.is_multibyte() or _TEX_SIGNS.search(str(font.fontname))
        return UNKNOWN if has_no_ligatures else _TEX.get(cid, UNKNOWN)
    if _NO_LETTER.fullmatch(text) and (ligature := _named_ligature(font, cid)):
        return ligature
    if text.isascii():
        return text.replace("\0", UNKNOWN)
    name = str(font.fontname).rpartition("+")[2]
    if text in _CALIBRI and name.startswith(("Calibri", "CIDFont")):
        return _CALIBRI[text]
    return _LIGATURES.get(text) or with_symbols(text, name) or ""


def without_ligatures(text: str) -> str:
    return "".join(_LIGATURES.get(character, character) for character in text)
