"""Small PDFs, drawn line by line."""

# In Courier, lines of one length are equally wide.
FULL = [
    "The river rose in the night and the people of the lower town",
    "carried what they could to the church, where the floor stood",
    "a little higher than the street, and waited there for a boat",
]
PARAGRAPH = " ".join(FULL) + " to come."


def stream(content, entries=b""):
    return b"<</Length %d%s>>\nstream\n%s\nendstream" % (len(content), entries, content)


def pdf(*contents, entries=b"", form=b""):
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/MediaBox[0 0 612 792]/Count %d/Kids[%s]"
        b"/Resources<</Font<</F 3 0 R>>/XObject<</Picture 4 0 R/Form 5 0 R>>"
        b"/ExtGState<</Clear<</ca 0>>/Half<</ca 0.5>>/Solid<</ca 1>>/Marker<</BM/Multiply>>>>>>>>"
        % (len(contents), b" ".join(b"%d 0 R" % (6 + 2 * n) for n in range(len(contents)))),
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[1/fi 2/dieresis]>>>>",
        stream(b"\0", b"/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray"),
        stream(form, b"/Subtype/Form/BBox[0 0 612 792]"),
    ]
    for content in contents:
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(stream(content, entries))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return data + table + trailer % (len(objects) + 1, len(data))


def lines(*texts, y=640, x=72, size=12, leading=14):
    """Leading spaces become an indent."""
    return "".join(
        f"BT /F {size} Tf {x + 0.6 * size * (len(text) - len(text.lstrip()))} {y - leading * n} Td "
        f"({text.lstrip()}) Tj ET\n"
        for n, text in enumerate(texts)
    ).encode()
