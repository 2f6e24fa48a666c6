"""Small readers for text and numbers in markup."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from avito_parser.common.text import one_line, tidy_lines

Scope = LexborHTMLParser | LexborNode

_GROUPED_DIGITS = re.compile(r"[0-9]+(?: [0-9]{3}(?![0-9]))*")
_LONGEST_NUMBER = 15
_LINE_BREAKS = {"br", "p", "li", "div", "tr", "h1", "h2", "h3", "h4"}


def marker(name: str) -> str:
    return f'[data-marker="{name}"]'


def text_at(scope: Scope, *selectors: str) -> str:
    """The first text that one of the selectors finds."""
    texts = (one_line(node.text()) for selector in selectors for node in scope.css(selector))
    return next(filter(None, texts), "")


def attribute_at(scope: Scope, selector: str, name: str) -> str:
    node = scope.css_first(selector)
    return (node.attributes.get(name) or "") if node else ""


def paragraphs(node: LexborNode | None) -> str:
    """The text with its visible line breaks, and not those of the HTML source."""
    pieces = []
    for part in node.traverse(include_text=True) if node else ():
        if part.tag in _LINE_BREAKS or (part.prev and part.prev.tag in _LINE_BREAKS):
            pieces.append("\n")
        if part.tag == "-text":
            pieces.append(re.sub(r"\s+", " ", part.text()))
    return tidy_lines("".join(pieces))


def first_integer(text: str) -> int | None:
    found = _GROUPED_DIGITS.search(one_line(text))
    digits = found[0].replace(" ", "") if found else ""
    return int(digits) if 0 < len(digits) <= _LONGEST_NUMBER else None
