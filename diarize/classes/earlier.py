"""Comparing a submission with its student's earlier files."""

from collections.abc import Sequence
from dataclasses import replace

from diarize.batch.inputs import InputFile
from diarize.batch.workers import Options
from diarize.errors import InputError
from diarize.report.wording import listed
from diarize.spans import Span
from diarize.writers import Verification

_SHARED_OPTIONS = ("false_alarm_rate", "language", "quotations", "template")
_MAX_BYTES = 200_000_000
_TOO_MUCH = f"the student's earlier work is over the limit of {_MAX_BYTES // 10**6} MB"


def loaded_work(files: Sequence[InputFile]) -> tuple[InputFile, ...]:
    loaded, size = [], 0
    for file in files:
        loaded.append(file.loaded() if size < _MAX_BYTES else replace(file, problem=_TOO_MUCH))
        size += len(loaded[-1].data or b"")
    return tuple(loaded)


def compare(
    text: str,
    files: Sequence[InputFile],
    options: Options,
    background: Sequence[str] = (),
    ignore: Sequence[Span] = (),
) -> Verification:
    """`verify` for earlier `files`. One that cannot be read is noted, and the rest are used."""
    # Slow to load, and only a worker needs it.
    from diarize.models.presets import base_preset
    from diarize.writers import MAX_KNOWN, verify

    known, notes = {}, []
    for file in files[:MAX_KNOWN]:
        try:
            known[file] = file.read()
        except InputError as error:
            notes.append(f"Left out: {error}")
    if len(files) > MAX_KNOWN:
        notes.append(f"Only the first {MAX_KNOWN} earlier files were read.")
    shared = {key: options[key] for key in _SHARED_OPTIONS if key in options}
    shared["preset"] = base_preset(options.get("preset", "prose"))
    shared |= {"background": background, "ignore": ignore}
    names = [file.name for file in known] or [files[0].name]
    result = verify(text, list(known.values()) or [""], names=names, **shared)
    if not known:
        return replace(result, notes=("None of the earlier work could be read.", *notes))
    if result.verdict == "different":
        notes.append(f"Make sure that this is the student's own work: {listed(names, 10)}.")
    return replace(result, notes=(*result.notes, *notes))
