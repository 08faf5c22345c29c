"""Checks that each number in a finding of report.html is shown at the finding's evidence."""

import re
from decimal import Decimal
from itertools import takewhile

import lxml.html

PARSER = lxml.html.HTMLParser(huge_tree=True)
SCALES = {"million": 10**6, "billion": 10**9}
NUMBER = re.compile(r"(?<![\w.,])(\d+(?:,\d{3})*(?:\.\d+)?)(%| million| billion)?")
DATES = re.compile(r"\d\d:\d\d|(\b\d\d? [A-Z][a-z]+ )?(?<![\d.,])(19|20)\d\d\b(?![.,]\d)")
"""They say when, and are no result. A count of that size has a comma."""
ROUNDED = re.compile(r"(about |[$£€]|[A-Z]{3} )$")
"""What follows is rounded to its significant figures."""


def numbers(text):
    """Yield each number as written, whether it is a share, its value, and its last place."""
    for match in NUMBER.finditer(text := DATES.sub("", text)):
        value = Decimal(match[1].replace(",", ""))
        if value and ROUNDED.search(text[: match.start()]):
            value = value.normalize()
        scale = SCALES.get((match[2] or "").strip(), 1)
        step = Decimal(10) ** value.as_tuple().exponent
        yield match[0], match[2] == "%", value * scale, step * scale


def shown_at(element):
    """Return the words and cells of an exhibit, a section, or all that follows a heading."""
    parts = [element]
    if element.tag == "h3":
        parts += takewhile(lambda one: one.tag != "h3", element.itersiblings())
    hidden = "@class='findings' or @class='save' or (self::details and @id and @id != $anchor)"
    texts = f"descendant-or-self::text()[not(ancestor::*[{hidden}])]"
    exhibit_number = re.compile(r"(Table|Figure) \d+")
    shown = (text for part in parts for text in part.xpath(texts, anchor=element.get("id")))
    return exhibit_number.sub("", " | ".join(shown))


def _is_among(number, shown):
    _, is_share, value, step = number
    return any(
        share == is_share and its_step <= step and abs(other - value) <= step / 2
        for _, share, other, its_step in shown
    )


def unseen_numbers(report):
    """Return each finding's evidence, sentence and the numbers that the evidence does not show.

    A number is shown if it is there, or a finer one that rounds to it. Drawings do not count,
    nor does what stays folded. A sentence on why there is no finding may do without a link.
    """
    page = lxml.html.fromstring(report.read_bytes(), parser=PARSER)
    findings, unseen = page.xpath("//li[@data-evidence][@class='found' or .//a]"), []
    assert findings
    for finding in findings:
        anchor, sentence = finding.get("data-evidence"), finding.find_class("sentence")[0]
        shown = list(numbers(shown_at(page.get_element_by_id(anchor))))
        said = numbers(sentence.text_content())
        if lacking := [number[0] for number in said if not _is_among(number, shown)]:
            unseen.append((anchor, sentence.text_content(), lacking))
    return unseen
