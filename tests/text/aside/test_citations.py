"""Typed citations, and the brackets that only look like them. All samples are model-written."""

import re

import pytest

from diarize.text.aside.citations import find_citations


@pytest.mark.parametrize(
    "marked",
    [
        "The ferry might stop <(1)>.",
        "A bus is slower <(2,3)>, and takes forty minutes <(3-5)>. It is cheaper <(1, 4, 6)>.",
        "The ferry might stop.<(1)> Nobody knows.",
        "As Harlow <(1)> and Orpin et al. <(7)> found, it pays.",
        "Fares rose <(1)>. Use fell <(2)>. A later survey <(3)> agreed.",
        "Fares rose <(4)>. Use fell <(5)>. We ask (1) who pays and (2) who gains.",
        "It pays <(but see Harlow, 2019)>.",
        "It pays <(adapted from Ibsley, 2021, p. 4)>.",
        "It pays <(adapted from Ibsley)>.",
        "It pays <(Naylor, 2018, Chapter 3)>.",
        "It pays <(May & Orpin, 2020)>, or it did <(May et al., 2001)>.",
        "It pays <(Harlow & Orpin, in press)>, as Naylor <(forthcoming)> agrees.",
        "It pays <(see Harlow, 2019, for a recent review)>.",
        "It pays <(for example, Harlow, 2019)>.",
        "It pays <(Harlow, 2019, p. 22, italics in original)>.",
        "It pays <(Board on Estuary Transport, 2004)>.",
        "It pays <(T. Harlow, personal communication, 2019)>.",
        "So her study says <(1965: 210)>.",
        "Es lohnt sich <(vgl. Harlow 2019, S. 4)>.",
        "Sale a cuenta <(véase Harlow y Orpin, 2019)>.",
        "Het loont <(maar zie Harlow, 2019)>.",
        "We ask (1) who pays, (2) who gains, and (3) who decides.",
        "There are two reasons. (1) It is slow. (2) It is dear.",
        "The plan would (1) cut fares (2) add boats.",
        "This follows from equation (2), as in (3), and from Eq. (4).",
        "We need three (3), and f(2) gives Section 2(4).",
        "The crew were young adults (18-25). Few came (1,200).",
        "We met the skipper Harlow (76), who smiled.",
        "It was late (but see how we ran). We left (after Easter 2019).",
        "It rose (see Table 2), as I said (see above), and fell (see Methods).",
        "We moved (my mother found work in Leeds, 1999, and never left it).",
        "It opened (May 2020) and shut (March 3, 2021). It was cheap (adapted from a barge).",
    ],
)
def test_citations_are_found_and_the_writers_own_brackets_are_kept(marked):
    text = re.sub("[<>]", "", marked)
    found = [text[start:end] for start, end, _ in find_citations(text)]
    assert found == re.findall("<(.*?)>", marked)
