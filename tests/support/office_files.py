"""Small Word and OpenDocument files, built from their XML."""

import io
import zipfile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

ODF_SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *((name, name) for name in ("office", "text", "table", "style")),
        ("fo", "xsl-fo-compatible"),
        ("draw", "drawing"),
    ]
)


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return data.getvalue()


def odt(body, styles="", prolog=""):
    content = (
        f"{prolog}<office:document-content {ODF_SPACES}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def word(body, styles=""):
    document, data = docx.Document(), io.BytesIO()
    markup = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    for parent, xml in ((document.element.body, body), (document.styles.element, styles)):
        parent.extend(list(parse_xml(f"<w:body {nsdecls('w', 'm')} {markup}>{xml}</w:body>")))
    document.save(data)
    return data.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    content = content if content.startswith("<") else run(content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


def marks(text):
    return [(kind, text[start:end]) for start, end, kind in text.marked]
