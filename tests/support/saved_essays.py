"""One model-written essay in three languages, as pandoc and LibreOffice save it.

The files are committed, because making them takes longer than all other tests of reading.
`python -m tests.support.saved_essays` makes them again, and needs both programs.
"""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt

from tests.support.paths import TESTS

FOLDER = TESTS / "saved_essays"
ESSAYS = {
    "en": {
        "heading": "The keeping of rivers",
        "paragraphs": [
            "A river that floods every spring is a difficult neighbour, and the first towns on its "
            "banks learned to live with it before they learned to confine it.[^] Their fields lay "
            "low and their houses stood high. Nobody called this a policy, yet it worked for "
            "centuries, and the well-known disasters of later ages were seldom theirs. When the "
            "water came, the cattle were driven uphill; when it left, the soil was richer.",
            "Engineers of the nineteenth century thought otherwise. They straightened the bends, "
            "raised the banks and drained the marshes—efficiently, it must be said—so that barges "
            "could travel in all seasons. The long-term cost appeared slowly. A confined river "
            "runs faster and rises higher, and each new wall obliged the town downstream to build "
            "a taller one. Who could afford to be the last to do so?",
            "Today the officials who manage the delta speak of giving the river room, which is an "
            "old idea in a new file. Farmers are paid to move, side channels are dug, and dikes "
            "are set back from the stream.[^] The work is unpopular wherever it is done and "
            "admired everywhere else. It isn’t finished, and perhaps it never will be, because "
            "the sea is rising to meet the river from the other side.",
        ],
        "quotation": "Water has a long memory for the ground that it once covered, and it returns "
        "to that ground whenever the people who took it grow careless or poor or merely old.",
        "note": "The earliest dikes are known only from tax rolls, which record who had to mend "
        "them and how many days of labour each household owed to the common work.",
        "cells": ["Period", "Method", "Early", "Mounds", "Late", "Walls"],
    },
    "nl": {
        "heading": "Over het openbaar vervoer",
        "paragraphs": [
            "Wie op het platteland woont, merkt als eerste dat de bus niet meer komt.[^] De halte "
            "staat er nog, met een verbleekte dienstregeling achter het glas, maar de lijn is "
            "opgeheven omdat er te weinig reizigers waren. Dat er te weinig reizigers waren omdat "
            "de bus maar één keer per uur reed, staat niet in het financiële verslag. Zo houdt "
            "de redenering zichzelf jarenlang in stand.",
            "De provincie heeft intussen allerlei ideeën over deelfietsen en belbussen. Sommige "
            "daarvan werken redelijk, vooral voor mensen die handig zijn met een telefoon en hun "
            "dag ruim van tevoren kunnen plannen. Een oud-leraar van tachtig die ’s ochtends naar "
            "het ziekenhuis moet, heeft er weinig aan. Moet hij dan maar verhuizen naar de stad, "
            "waar voor hem evenmin een woning te vinden is?",
            "Misschien moeten we een buslijn bekijken zoals we een dijk of een riool bekijken. "
            "Niemand vraagt of die winst maken.[^] Ze horen bij een bewoonbaar land, en de kosten "
            "worden gedragen door iedereen, ook door wie er zelden aan denkt. Dat is geen "
            "goedkope oplossing, maar het is wel een eerlijke, en op den duur scheelt ze meer "
            "geld dan de rekenmeesters nu willen toegeven.",
        ],
        "quotation": "Een dorp sterft niet op de dag dat de laatste winkel sluit, maar op de dag "
        "dat niemand er meer zonder auto vandaan kan komen of er zonder auto naartoe wil gaan.",
        "note": "De tellingen werden in de zomervakantie gehouden, wanneer de scholieren "
        "thuisblijven en de meeste bussen in de streek vrijwel leeg rondrijden.",
        "cells": ["Lijn", "Ritten", "Noord", "Twaalf", "Zuid", "Negen"],
    },
    "el": {
        "heading": "Το νερό των νησιών",
        "paragraphs": [
            "Στα μικρά νησιά το νερό ήταν πάντοτε λιγοστό και οι κάτοικοι το μετρούσαν με "
            "προσοχή.[^] Κάθε σπίτι είχε τη στέρνα του, και οι στέγες ασβεστώνονταν πριν από τις "
            "πρώτες βροχές του φθινοπώρου. Τα παιδιά μάθαιναν από νωρίς ότι τίποτε δεν πετιέται, "
            "ούτε καν το νερό της μπουγάδας, που κατέληγε στις γλάστρες της αυλής.",
            "Ο τουρισμός άλλαξε αυτές τις συνήθειες μέσα σε μία γενιά. Τα ξενοδοχεία χρειάζονται "
            "πισίνες, κήπους και καθαρά σεντόνια κάθε μέρα, ακριβώς την εποχή που δεν βρέχει "
            "καθόλου. Οι γεωτρήσεις κατέβηκαν βαθύτερα, ώσπου άρχισαν να βγάζουν υφάλμυρο νερό. "
            "Ποιος θα πληρώσει τώρα τον λογαριασμό για όσα ξοδεύτηκαν τόσα καλοκαίρια;",
            "Η αφαλάτωση προσφέρει μια διέξοδο, αλλά καταναλώνει πολλή ενέργεια και απαιτεί "
            "συνεχή συντήρηση.[^] Ορισμένοι δήμοι επισκευάζουν ξανά τις παλιές δεξαμενές και "
            "αλλάζουν τους σωλήνες που χάνουν το μισό φορτίο τους στον δρόμο. Τέτοια έργα δεν "
            "εγκαινιάζονται με κορδέλες, όμως αποδίδουν περισσότερο από κάθε εξαγγελία.",
        ],
        "quotation": "Όποιος μεγάλωσε δίπλα σε στέρνα ακούει τη βροχή διαφορετικά από τους "
        "άλλους, γιατί λογαριάζει πόσες ημέρες του καλοκαιριού κερδίζει με κάθε ώρα που περνά.",
        "note": "Οι παλαιότερες δεξαμενές σώζονται ακόμη κάτω από τις πλατείες πολλών χωριών, "
        "αν και λίγοι κάτοικοι θυμούνται πού ακριβώς βρίσκεται το στόμιό τους.",
        "cells": ["Πηγή", "Κόστος", "Βροχή", "Μικρό", "Πλοίο", "Μεγάλο"],
    },
}
# Turning the sentences round gives several pages on which no line repeats.
ROUNDS = 4
SOURCE = " (Vos, 2001)"
PDF_LAYOUTS = ["block", "double-spaced", "hyphenated", "columns", "numbered"]
FORMS = [
    *(f"{{}}.{form}" for form in ("md", "wrapped.md", "docx", "odt", "html", "tex", "pdf")),
    *(f"{{}}.{layout}.pdf" for layout in PDF_LAYOUTS),
    *(f"office/{{}}.{form}" for form in ("docx", "odt", "html", "rtf")),
]
ENCRYPTIONS = {
    "locked": {"EncryptFile": True, "DocumentOpenPassword": "secret"},
    "barred": {"RestrictPermissions": True, "PermissionPassword": "secret"},
}
SYLLABLE_BREAK = re.compile(r"(?<=\w\w[aeiouαεοιη])(?=[bcdlmnprstλμνπρστ][aeiouαεοιη]\w\w)")


def paragraphs_of(essay):
    for turn in range(ROUNDS):
        for paragraph in essay["paragraphs"]:
            sentences = re.split(r"(?<=[.?;\]]) (?=[A-ZΆ-Ω])", paragraph)
            yield " ".join(sentences[turn:] + sentences[:turn])


def markdown_of(essay):
    cells, blocks = essay["cells"], list(paragraphs_of(essay))
    rows = [f"| {cells[i]} | {cells[i + 1]} |" for i in (0, 2, 4)]
    blocks.insert(7, "\n".join([rows[0], "|---|---|", *rows[1:]]))
    blocks.insert(5, "## " + essay["cells"][1])
    blocks.insert(2, "> " + essay["quotation"] + SOURCE)
    return "\n\n".join(["# " + essay["heading"], *blocks]).replace("[^]", f"^[{essay['note']}]")


def lay_out(source, target, layout):
    document = docx.Document(source)
    section = document.sections[0]
    section.header_distance = Inches(0.5)
    section.top_margin = section.bottom_margin = Inches(1)
    section.left_margin = section.right_margin = Inches(1)
    header = section.header.paragraphs[0]
    header.text = "Short title "
    header._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"/>'))
    if layout != "block":
        document.styles["Footnote Text"].font.size = Pt(9)
    if layout == "columns":
        section._sectPr.append(section._sectPr.makeelement(qn("w:cols"), {qn("w:num"): "2"}))
    if layout == "numbered":
        numbering = f'<w:lnNumType {nsdecls("w")} w:countBy="1" w:restart="continuous"/>'
        section._sectPr.append(parse_xml(numbering))
    for paragraph in document.paragraphs:
        shape = paragraph.paragraph_format
        if paragraph.style.name == "Block Text":
            shape.left_indent = Inches(0.5)
        elif layout == "double-spaced" and "Heading" not in paragraph.style.name:
            shape.first_line_indent, shape.line_spacing = Inches(0.5), 2
            shape.space_before = shape.space_after = Pt(0)
        elif layout == "hyphenated":
            shape.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
            for text in paragraph._p.iter(qn("w:t")):
                text.text = SYLLABLE_BREAK.sub("\xad", text.text)
    document.save(target)


def convert_all(folder):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    for language, essay in ESSAYS.items():
        (folder / f"{language}.md").write_text(markdown_of(essay), encoding="utf-8")
        for form in ("docx", "odt", "html", "tex", "wrapped.md"):
            dialect = ["-t", "gfm+footnotes"] if form == "wrapped.md" else []
            source, target = f"{language}.md", f"{language}.{form}"
            run("pandoc", "-s", "-f", "markdown-smart", *dialect, source, "-o", target)
        for layout in PDF_LAYOUTS:
            lay_out(folder / f"{language}.docx", folder / f"{language}.{layout}.docx", layout)
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--convert-to"]
    run(*office, "pdf", *folder.glob("*.*.docx"), *folder.glob("*.odt"))
    for source, target in (("docx", "odt"), ("odt", "docx"), ("odt", "html"), ("docx", "rtf")):
        run(*office, target, "--outdir", "office", *folder.glob(f"??.{source}"))
    for name, options in ENCRYPTIONS.items():
        settings = {
            key: {"type": "boolean" if value is True else "string", "value": str(value).lower()}
            for key, value in options.items()
        }
        run(*office, f"pdf:writer_pdf_Export:{json.dumps(settings)}", "--outdir", name, "en.odt")


def main():
    names = [form.format(language) for form in FORMS for language in ESSAYS]
    with tempfile.TemporaryDirectory() as scratch:
        convert_all(Path(scratch))
        for name in [*names, *(f"{name}/en.pdf" for name in ENCRYPTIONS)]:
            (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(scratch, name), FOLDER / name)


if __name__ == "__main__":
    main()
