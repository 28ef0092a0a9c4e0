"""Make docs/figures.md from benchmarks/sections/ and benchmarks/results/."""

import json
import textwrap
from pathlib import Path

from jinja2 import StrictUndefined, Template

from benchmarks.reporting import RESULTS
from diarize.evaluation.tables import Best, Grid

SECTIONS = Path(__file__).parent / "sections"
PAGE = Path(__file__).parents[1] / "docs" / "figures.md"


def source_note(source: dict) -> str:
    """What the tables after it were measured with."""
    note = f"`{source['command']}`"
    if source["models"]:
        note += f", on {'; '.join(source['models'])}"
    if "hardware" in source:
        note += f". Hardware: {source['hardware']}"
    lines = textwrap.wrap(f"Source: {note}.", 98, break_long_words=False, break_on_hyphens=False)
    return "".join(f"> {line}\n" for line in lines)


def render(section: Path) -> str:
    """A section with its tables. A note gives the source of the first, and wherever it changes."""
    results = RESULTS / f"{section.stem.partition('-')[2]}.json"
    tables, sources = json.loads(results.read_bytes()) if results.exists() else {}, [None]

    def table(name: str) -> str:
        stored = tables.pop(name)
        rows = [[Best(c["best"]) if isinstance(c, dict) else c for c in r] for r in stored["rows"]]
        note = "" if stored["source"] == sources[-1] else source_note(stored["source"]) + "\n"
        sources.append(stored["source"])
        return note + Grid(stored["header"], rows).to_markdown().rstrip()

    template = Template(section.read_text(encoding="utf-8"), undefined=StrictUndefined)
    text = template.render(table=table, measured=set(tables))
    if tables:
        raise ValueError(f"{section.name} does not show these tables: {', '.join(tables)}")
    return text.strip()


def page() -> str:
    return "\n\n".join(filter(None, map(render, sorted(SECTIONS.glob("*.md"))))) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
