"""Numbers for a class's students and files, which they keep while other files come and go."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from diarize.batch.inputs import InputFile
from diarize.batch.students import Roster, Student


def handed_in(student: Student) -> tuple[InputFile, ...]:
    return student.files + student.superseded


def earlier_work(roster: Roster) -> list[InputFile]:
    matched = [file for own in roster.students for file in own.earlier]
    return list(dict.fromkeys([*matched, *(f for own in roster.unmatched for f in own.files)]))


@dataclass(frozen=True)
class FoundRoster:
    """The roster as it was found, before any correction.

    Attributes:
        digests: Of the content of every file.
        owners: For every file, the student that its own path names.
    """

    roster: Roster = field(default_factory=lambda: Roster(()))
    digests: Mapping[InputFile, str] = field(default_factory=dict)
    owners: Mapping[InputFile, str] = field(default_factory=dict)


def _unique(found: FoundRoster, key: Callable[[InputFile], Hashable]) -> dict[Hashable, InputFile]:
    uses = Counter(map(key, found.digests))
    return {key(file): file for file in found.digests if uses[key(file)] == 1}


def _identities(found: FoundRoster) -> Iterator[dict[Hashable, InputFile]]:
    """Two keys by which a file is recognised: its content with its path, or with its student."""
    earlier = set(earlier_work(found.roster))
    yield _unique(found, lambda file: (found.digests[file], file.name))
    yield _unique(found, lambda file: (found.digests[file], found.owners[file], file in earlier))


@dataclass(frozen=True)
class NumberedRoster:
    """A roster with stable numbers. None is reused, so an old form means the same students.

    Attributes:
        students: By number.
        files: The number of each file.
        version: Counts the changes of `found`.
        unused: The first number that no student has had, and the first that no file has.
    """

    found: FoundRoster = field(default_factory=FoundRoster)
    students: Mapping[int, Student] = field(default_factory=dict)
    files: Mapping[InputFile, int] = field(default_factory=dict)
    version: int = 0
    unused: tuple[int, int] = (0, 0)

    def followed_by(self, found: FoundRoster, replaced: Mapping[str, int]) -> "NumberedRoster":
        """Number a new roster. `replaced` maps a new file's name to the number that it takes."""
        if found == self.found:
            return self
        student_numbers, file_numbers = map(count, self.unused)
        kept = self._kept_files(found, replaced)
        files = {file: kept[file] if file in kept else next(file_numbers) for file in found.digests}
        same = self._kept_students(found.roster, files)
        students = {
            same[position] if position in same else next(student_numbers): student
            for position, student in enumerate(found.roster.students)
        }
        unused = next(student_numbers), next(file_numbers)
        return NumberedRoster(found, students, files, self.version + 1, unused)

    def _kept_files(self, found: FoundRoster, replaced: Mapping[str, int]) -> dict[InputFile, int]:
        named = _unique(found, lambda file: file.name)
        pairs = [(named[name], number) for name, number in replaced.items() if name in named]
        for old, new in zip(_identities(self.found), _identities(found), strict=True):
            pairs += [(file, self.files[old[key]]) for key, file in new.items() if key in old]
        kept: dict[InputFile, int] = {}
        taken = set()
        for file, number in pairs:
            if file not in kept and number not in taken:
                kept[file] = number
                taken.add(number)
        return kept

    def _kept_students(self, roster: Roster, files: Mapping[InputFile, int]) -> dict[int, int]:
        """By position, the number of the one old student whose files are now this one's alone."""
        owners = {self.files[f]: n for n, own in self.students.items() for f in handed_in(own)}
        sources: defaultdict[int, set[int]] = defaultdict(set)
        for position, student in enumerate(roster.students):
            sources[position] |= {
                owners[files[f]] for f in handed_in(student) if files[f] in owners
            }
        uses = Counter(number for own in sources.values() for number in own)
        return {
            position: min(own)
            for position, own in sources.items()
            if len(own) == 1 and uses[min(own)] == 1
        }
