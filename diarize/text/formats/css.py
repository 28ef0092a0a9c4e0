"""What a page's own style sheets and attributes declare for its elements."""

import re
from collections.abc import Iterator
from functools import lru_cache

import cssselect2
import tinycss2
from lxml.etree import _Element
from tinycss2.color3 import RGBA, parse_color

from diarize.text.formats.common.styles import points
from diarize.text.formats.common.visibility import Colour

Declared = dict[str, str]

_READ = re.compile(
    r"display|visibility|opacity|white-space|vertical-align|color|font(?:-size)?|left|text-indent"
    r"|(?:margin|padding)(?:-left|-inline(?:-start)?)?|background(?:-color|-image)?|mso-list"
)
_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background"}
_LEFT = {1: 0, 2: 1, 3: 1, 4: 3}  # its place among so many values of `margin`
_SIZE = re.compile(r"(?<![\w.])(?:[\d.]+(?:%|[a-z]+)|0)(?![\w.])")
# Matching these takes time that grows with the square of the number of paragraphs.
_SLOW = re.compile(r"~(?!=)|-of-type|:has\(| of ")
_ZERO = re.compile(r"[0.]+[a-z%]*")
_NO_PAINT = ("", "none", "transparent", "inherit", "initial", "unset")


@lru_cache(maxsize=1024)
def _declarations(block: str) -> Declared:
    """The properties that are used here. A shorthand is stored as the one part that is used."""
    found = {}
    for item in tinycss2.parse_blocks_contents(block):
        if item.type != "declaration" or not _READ.fullmatch(name := item.lower_name):
            continue
        setting = tinycss2.serialize(item.value).strip().lower()
        values = setting.split() or [""]
        if name in ("margin", "padding"):
            found[f"{name}-left"] = values[_LEFT.get(len(values), 0)]
        elif name.startswith(("margin", "padding")):
            found[name.partition("-")[0] + "-left"] = values[0]
        elif name.startswith("font"):
            size = None if "(" in setting else _SIZE.search(setting)
            found["font-size"] = size[0] if size else "medium"
        else:
            found[name.removesuffix("-color")] = setting
    return found


def _selectors(root: _Element) -> Iterator[tuple[object, Declared]]:
    for sheet in root.iter("style"):
        if sheet.get("media", "").lower() == "print":
            continue
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            if rule.type != "qualified-rule" or _SLOW.search(tinycss2.serialize(rule.prelude)):
                continue
            if declared := _declarations(tinycss2.serialize(rule.content)):
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue  # as a browser does
                yield from ((own, declared) for own in selectors if not own.pseudo_element)


class Sheets:
    """The page's own style sheets, matched against its elements."""

    def __init__(self, root: _Element) -> None:
        self._matched: dict[_Element, list[Declared]] = {}
        if selectors := list(_selectors(root)):
            matcher = cssselect2.Matcher()
            for selector, declared in selectors:
                matcher.add_selector(selector, declared)
            for element in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
                # Caching the ancestors from the top down avoids deep recursion.
                _ = element.ancestors
                if matches := matcher.match(element):
                    self._matched[element.etree_element] = [match[-1] for match in matches]

    def declared(self, element: _Element) -> Declared:
        found = {_ATTRIBUTES[k]: v.lower() for k, v in element.items() if k in _ATTRIBUTES}
        for declared in self._matched.get(element, ()):
            found |= declared
        return found | _declarations(element.get("style", ""))


@lru_cache(maxsize=1024)
def _rgba(setting: str) -> RGBA | None:
    parsed = parse_color(setting)
    return parsed if isinstance(parsed, RGBA) else None


def colour(declared: Declared, outer: Colour | None) -> Colour | None:
    if declared.get("color", "inherit") == "inherit":
        return outer
    own = _rgba(declared["color"])
    return own[:3] if own else None


def background(declared: Declared, outer: Colour | None) -> Colour | None:
    if declared.get("background-image", "") not in _NO_PAINT:
        return None
    if declared.get("background", "") in _NO_PAINT:
        return outer
    own = _rgba(declared["background"])
    if own and own.alpha == 0:
        return outer
    return own[:3] if own and own.alpha == 1 else None


def font_size(declared: Declared, outer: float) -> float:
    setting = declared.get("font-size")
    if setting is None:
        return outer
    # A keyword, or a unit that is unknown, is taken for an ordinary size.
    return 0 if _ZERO.fullmatch(setting) else points(setting, em=outer, whole=outer) or 12


def is_concealed(declared: Declared) -> bool:
    """Whether an element is hidden, transparent, or moved off the page."""
    own = _rgba(declared.get("color", ""))
    return (
        declared.get("visibility") in ("hidden", "collapse")
        or bool(own and own.alpha < 0.1)
        or bool(re.fullmatch(r"0%?|0?\.0\d*", declared.get("opacity", "")))
        or min(points(declared.get(name)) for name in ("left", "margin-left", "text-indent")) < -700
    )
