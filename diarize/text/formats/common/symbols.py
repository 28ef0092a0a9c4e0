"""Fonts such as Symbol and Wingdings, which draw symbols at the codes of letters."""

import re

# Adobe's Symbol encoding, from 0x20 to 0x7E and from 0xA0 to 0xE5.
_SYMBOL = {
    **dict(
        enumerate(
            " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"
            "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
            0x20,
        )
    ),
    **dict(
        enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)
    ),
    0xF1: "⟩",
    0xF2: "∫",
}
# The signs of Wingdings that Word's AutoCorrect types, and ticks.
_WINGDINGS = dict(zip(b" JKL\xdf\xe0\xe7\xe8\xf3\xfb\xfc\xfd\xfe", " ☺😐☹←→⇐⇒⇔✗✓☒☑", strict=True))
_FONTS = {"symbol": _SYMBOL, "symbolmt": _SYMBOL, "wingdings": _WINGDINGS}
_FIELD = re.compile(r'\s*SYMBOL\s+(?:0x([\da-fA-F]{1,4})|(\d{1,5}))(?:.*?\\f\s*"?(\w+))?')
_PRIVATE = re.compile("[\uf020-\uf0ff]")


def is_symbol_font(font: str) -> bool:
    return font.lower().startswith(("symbol", "wingdings", "webdings"))


def symbol(code: int, font: str) -> str:
    """The character that a font draws for a code. Files add 0xF000 to a symbol font's codes."""
    if code > 0xFF and not 0xF020 <= code <= 0xF0FF:
        return chr(code)
    code &= 0xFF
    if not is_symbol_font(font):
        return bytes([code]).decode("cp1252", "replace")
    return _FONTS.get(font.lower(), {}).get(code, "•")


def symbol_of_field(instruction: str) -> str | None:
    """What Word draws for a field such as `SYMBOL 97 \\f "Symbol"`."""
    if not (match := _FIELD.match(instruction)):
        return None
    return symbol(int(match[1], 16) if match[1] else int(match[2]), match[3] or "")


def with_symbols(text: str | None, font: str) -> str | None:
    """Replace the private-use characters of a symbol font by what they show."""
    if not text or not is_symbol_font(font):
        return text
    return _PRIVATE.sub(lambda match: symbol(ord(match[0]), font), text)
