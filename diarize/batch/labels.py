"""Whether the name of a file or a folder can be a student's."""

import re
import unicodedata

_WORK = (
    "answer appendix archive assignment autumn bibliography body chapter conclusion copy course "
    "cover current doc document draft earlier essay exam fall file final first homework "
    "introduction known last main my new note old one outline page paper part past previous "
    "project quarter reference reflection report second semester source spring submission summer "
    "task term test text thesis this three two untitled version week winter work year "
    "bijlage eerder jaar nieuw opdracht opstel oud periode scriptie verslag werkstuk "
    "δοκίμιο έκθεση εξάμηνο εργασία"
)
_SECTION = "block class cohort grade group period section set team groep klas ομάδα τάξη τμήμα"
# Such as "essay 2", "2024" and "term1". Five digits or more may be a student's number.
_GENERIC = re.compile(rf"(?!\d{{5,}}$)(?:(?:{_WORK.replace(' ', '|')})s?|[\W\d_])*")
# Such as "groupA" and "3b".
_IS_SECTION = re.compile(
    rf"(?:{_SECTION.replace(' ', '|')})(?:[\W\d_].*|\w\d*)?|(?:year\W*)?\d\d?\W?[^\W\d_]"
)


def name_key(name: str) -> str:
    """Equal for two spellings of one name. macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def is_generic(name: str) -> bool:
    """Whether anybody's work could have this name."""
    return bool(_GENERIC.fullmatch(name_key(name)))


def may_be_student(name: str) -> bool:
    return not is_generic(name) and not _IS_SECTION.fullmatch(name_key(name))
