"""Write every page that shows the figures in benchmarks/results/.

benchmarks/tables.md has all the tables, with the text of benchmarks/sections/. docs/figures.md and
the README's section on accuracy have chosen figures, with the text of benchmarks/templates/.
"""

import json
import re
import textwrap
from pathlib import Path

from jinja2 import StrictUndefined, Template

from benchmarks.reporting import RESULTS
from benchmarks.results_reader import read_table
from diarize.evaluation.tables import Best, Grid

ROOT = Path(__file__).parents[1]
SECTIONS = ROOT / "benchmarks" / "sections"
TEMPLATES = ROOT / "benchmarks" / "templates"
_README_SECTION = re.compile(r"^## How well it works\n.*?(?=^## )", re.MULTILINE | re.DOTALL)
# A section links to a page of the manual by its name alone.
_LINK_TO_MANUAL = re.compile(r"(?<=\]\()(?=[\w-]+\.md)")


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


def full_tables() -> str:
    text = "\n\n".join(filter(None, map(render, sorted(SECTIONS.glob("*.md")))))
    return _LINK_TO_MANUAL.sub("../docs/", text) + "\n"


def fill(name: str) -> str:
    """A template with its figures. The templates share the names that `shared.jinja` sets."""
    text = "".join((TEMPLATES / n).read_text(encoding="utf-8") for n in ("shared.jinja", name))
    template = Template(text, undefined=StrictUndefined, trim_blocks=True)
    return template.render(table=read_table).strip() + "\n"


def pages() -> dict[Path, str]:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    before, after = _README_SECTION.split(readme)
    return {
        ROOT / "benchmarks" / "tables.md": full_tables(),
        ROOT / "docs" / "figures.md": fill("figures.md"),
        ROOT / "README.md": f"{before}{fill('headline.md')}\n{after}",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
