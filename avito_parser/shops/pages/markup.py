"""What a visitor sees on a product's card: no hidden notices, and no prices struck out."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from avito_parser.shops.pages.fields import clean, text_of
from avito_parser.shops.pages.prices import SIGN, written_price
from avito_parser.shops.pages.wording import noticed_stock

Test = Callable[[LexborNode], bool]

_MOST_PIECES = 50
# Such classes as "old-price", "price__old" and "oldPrice", but not "has-old-price" or "bold".
_OLD = re.compile(
    r"(?!.*\b(?:has|with|no)[-_])(?:.*[-_]|.*price)?"
    r"(?:old|crossed|line-?through|strike\w*|struck|was|compare[-_]?at|compare(?=[-_]?price)|(?<=price--)compare)"
    r"(?:$|[-_]|price)",
    re.I,
)
# A regular price is an old one only beside a reduced one.
_REGULAR = re.compile(r"(?:regular|base|original|list|full)[-_]*price|price.*[-_](?:regular|base|original|full)$", re.I)
_REDUCED = re.compile(r"sale|special|new|current|final|actual|discount|promo", re.I)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
# Such classes as "hidden", "is-hidden" and "d-none".
_HIDING_CLASS = re.compile(
    r"(?:is-|u-|uk-|js-|visually-?|.*--)?hidden|hide|d-none|invisible|sr-only|screen-reader-text"
)
# Classes that undo the hiding on a wide screen: "d-md-block" or "lg:flex".
_SHOWN_WHEN_WIDE = re.compile(r"d-(?:sm|md|lg|xl)-(?!none)|(?:sm|md|lg|xl):(?:block|flex|inline)")
_KOPECKS_CLASS = re.compile(r"kop|cop[ei]|cents?\b|penn|fraction|decimal", re.I)
# Two digits, and any sign after them: ",50", "50 коп." or "50 ₽".
_KOPECKS = re.compile(rf"[.,]? ?(\d\d)(?: ?коп\w*\.?)?( ?(?:{SIGN}).*)?", re.I)
# A text that ends in a figure, and any sign after it: "1 299" or "1 299 ₽".
_ROUBLES = re.compile(rf"(.*\d) ?[.,]?( ?(?:{SIGN}))? ?", re.I)
_SIGN_BEFORE = re.compile(r"(?:^|[^\d ]) ?((?:US)?[$€£]|\b[A-Z]{3})$")
_SIGN_AFTER = re.compile(SIGN, re.I)


def is_hidden(node: LexborNode) -> bool:
    if node.tag in ("script", "style", "template", "noscript") or "hidden" in node.attributes:
        return True
    if _HIDING_STYLE.search(node.attributes.get("style") or ""):
        return True
    classes = _classes(node)
    if any(_SHOWN_WHEN_WIDE.match(name) for name in classes):
        return False
    return any(_HIDING_CLASS.fullmatch(name) for name in classes)


def is_within(node: LexborNode | None, holder: LexborNode, test: Test) -> bool:
    """Whether the test holds for a node, or for anything between it and its holder."""
    while node and node.mem_id != holder.mem_id:
        if node.is_element_node and test(node):
            return True
        node = node.parent
    return False


def shown_lines(holder: LexborNode, skip: Test = is_hidden) -> list[str]:
    return [text_of(node) for node in _texts(holder, skip)]


def shown_stock(card: LexborNode) -> bool | None:
    return noticed_stock(shown_lines(card, _is_beside_the_point))


def standing_prices(nodes: list[LexborNode], card: LexborNode) -> list[LexborNode]:
    """Of a card's price elements, those that are not old prices, the visible ones first."""
    standing = [node for node in nodes if not is_within(node, card, _is_old)]
    return sorted(standing, key=lambda node: is_within(node, card, is_hidden))


def price_text(price: LexborNode) -> str:
    """An element's standing price as one would type it, with kopecks or a sign that stand just outside it."""
    nodes = list(_texts(price, _is_old_or_hidden))
    if not nodes:
        nodes = list(_texts(price, _is_old))
    if not nodes:
        return ""
    following = _neighbour(price, "next")
    if following and _is_marked_as_kopecks(following):
        nodes += _texts(following, is_hidden)
    text = ""
    for node in nodes[:_MOST_PIECES]:
        text = _joined(text, node)
    if _SIGN_AFTER.search(text):
        return text
    return clean(f"{text} {sign_beside(price)}")


def sign_beside(price: LexborNode) -> str:
    """The currency sign just before or after an element."""
    node = price
    # A wrapper with no other text is part of the price.
    while node.parent and not (_neighbour(node, "prev") or _neighbour(node, "next")):
        if "itemscope" in node.parent.attributes:
            break
        node = node.parent
    following = _neighbour(node, "next")
    if following and _is_marked_as_kopecks(following):
        following = _neighbour(following, "next")
    after = text_of(following)
    sign = _SIGN_AFTER.match(after)
    opens_another_price = re.match(r"[$€£¥] ?\d", after)
    if sign and not opens_another_price:
        return sign[0]
    before = text_of(_neighbour(node, "prev"))
    sign = _SIGN_BEFORE.search(before)
    if sign and _SIGN_AFTER.search(sign[1]):
        return sign[1]
    return ""


def _joined(text: str, node: LexborNode) -> str:
    """A price's text so far with its next piece. Figures in different elements must not run together."""
    piece = text_of(node)
    is_raised = node.parent is not None and node.parent.tag == "sup"
    is_footnote = is_raised and len(piece) == 1 and piece.isdigit()
    if is_footnote:
        return text
    if with_kopecks := _with_kopecks(text, node):
        return with_kopecks
    ends_in_a_point = re.search(r"\d[.,]$", text)
    goes_on_with_a_point = re.search(r"\d$", text) and piece.startswith((".", ","))
    if ends_in_a_point or goes_on_with_a_point:
        return text + piece
    ends_in_thousands = re.search(r"\d ?\d{3}$", text)
    if ends_in_thousands and re.match(r"\d", piece):
        return f"{text} | {piece}"
    return f"{text} {piece}".lstrip()


def _with_kopecks(text: str, node: LexborNode) -> str | None:
    """The price as "1 299,50 ₽", if the text is whole roubles and the node holds their kopecks."""
    roubles = _ROUBLES.fullmatch(text)
    kopecks = _KOPECKS.fullmatch(text_of(node))
    if not roubles or not kopecks:
        return None
    figure, first_sign = roubles.groups()
    digits, last_sign = kopecks.groups()
    has_kopecks_already = re.search(r"[.,]\d\d$", figure)
    if has_kopecks_already:
        return None
    is_marked = node.parent is not None and _is_marked_as_kopecks(node.parent)
    if first_sign and not is_marked:
        return None
    sign = last_sign or first_sign or ""
    return f"{figure},{digits}{sign}"


def _texts(holder: LexborNode, skip: Test) -> Iterator[LexborNode]:
    for node in holder.traverse(include_text=True):
        if node.is_text_node and text_of(node) and not is_within(node, holder, skip):
            yield node


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    """The nearest sibling that shows any text."""
    sibling: LexborNode | None = getattr(node, side)
    while sibling and not _shows_text(sibling):
        sibling = getattr(sibling, side)
    return sibling


def _shows_text(node: LexborNode) -> bool:
    if not text_of(node):
        return False
    return node.is_text_node or (node.is_element_node and not is_hidden(node))


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _has_class(node: LexborNode, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(name) for name in _classes(node))


def _is_marked_as_kopecks(node: LexborNode) -> bool:
    if not node.is_element_node or not _KOPECKS.fullmatch(text_of(node)):
        return False
    return node.tag in ("sup", "small") or _has_class(node, _KOPECKS_CLASS)


def _is_old(node: LexborNode) -> bool:
    """Whether an element is an old price: struck out, named so, or a regular price beside a reduced one."""
    style = node.attributes.get("style") or ""
    if node.tag in ("s", "del", "strike") or "line-through" in style:
        return True
    if any(_OLD.match(name) for name in _classes(node)):
        return True
    if not node.parent or not _has_class(node, _REGULAR):
        return False
    for sibling in node.parent.iter():
        is_another_element = sibling.is_element_node and sibling.mem_id != node.mem_id
        if is_another_element and _is_reduced(sibling):
            return True
    return False


def _is_old_or_hidden(node: LexborNode) -> bool:
    return _is_old(node) or is_hidden(node)


def _is_reduced(node: LexborNode) -> bool:
    is_named_so = node.tag == "ins" or _has_class(node, _REDUCED)
    return is_named_so and not is_hidden(node) and written_price(text_of(node)) is not None


def _is_beside_the_point(node: LexborNode) -> bool:
    """Whether an element says nothing of this product's stock: hidden text, a description, a review or a product."""
    if is_hidden(node) or node.tag == "select":
        return True
    if node.attributes.get("itemprop") in ("description", "review", "additionalProperty"):
        return True
    return (node.attributes.get("itemtype") or "").endswith("Product")
