"""Small readers for text and numbers in markup."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.common.text import one_line, tidy_lines

Scope = LexborHTMLParser | LexborNode

# "2150", or with its thousands apart, "2 150".
_GROUPED_DIGITS = re.compile(r"[0-9]+(?: [0-9]{3}(?![0-9]))*")
_LONGEST_NUMBER = 15
_LINE_BREAKS = {"br", "p", "li", "div", "tr", "h1", "h2", "h3", "h4"}


def marker(name: str) -> str:
    """The selector of the elements that Avito marks with this name."""
    return f'[data-marker="{name}"]'


def text_at(scope: Scope, *selectors: str) -> str:
    """The first text that one of the selectors finds."""
    for selector in selectors:
        for node in scope.css(selector):
            if text := one_line(node.text()):
                return text
    return ""


def attribute_at(scope: Scope, selector: str, name: str) -> str:
    node = scope.css_first(selector)
    if not node:
        return ""
    return node.attributes.get(name) or ""


def paragraphs(node: LexborNode | None) -> str:
    """The text with its visible line breaks, and not those of the HTML source."""
    if not node:
        return ""
    pieces = []
    for child in node.traverse(include_text=True):
        follows_a_break = child.prev and child.prev.tag in _LINE_BREAKS
        if child.tag in _LINE_BREAKS or follows_a_break:
            pieces.append("\n")
        if child.tag == "-text":
            pieces.append(re.sub(r"\s+", " ", child.text()))
    return tidy_lines("".join(pieces))


def first_integer(text: str) -> int | None:
    found = _GROUPED_DIGITS.search(one_line(text))
    if not found:
        return None
    digits = found[0].replace(" ", "")
    if len(digits) > _LONGEST_NUMBER:
        return None
    return int(digits)
