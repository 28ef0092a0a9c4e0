"""Check essays for passages in another style: python examples/check_essays.py [FILE ...]"""

import sys
from pathlib import Path

import diarize

samples = sorted((Path(__file__).parent / "essays").glob("*.txt"))

for path in map(Path, sys.argv[1:] or samples):
    try:
        text = diarize.read(path)
        check = diarize.find_intrusions(text, false_alarm_rate=0.05)
    except diarize.InputError as error:
        print(f"not checked: {error}")
        continue
    print(f"{path.name}: {check.verdict}")
    for note in check.notes:
        print(f"  {note}")
    for passage in check.passages:
        print(f"  worth a look: {text[passage.start : passage.end][:60]!r}")
        for evidence in passage.evidence:
            print(f"    {evidence.kind}: {evidence}")
