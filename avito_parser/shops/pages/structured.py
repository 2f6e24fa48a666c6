"""A page's JSON-LD and microdata, in one shape: lower-case keys with no vocabulary prefix."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from html import unescape
from importlib import import_module
from typing import Any

from lxml.etree import ParserError  # type: ignore[import-untyped]

from avito_parser.shops.pages.fields import address, clean

Item = dict[str, Any]

# What some shops open a script with: "<!--" or "//<![CDATA[".
_WRAPPING = re.compile(r"^\s*(?:(?://|/\*)?\s*(?:<!--|<!\[CDATA\[)\s*(?:\*/)?)?")
# A valid escape, in the group, or else a stray backslash.
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
# A key and its text, which may hold unescaped quotes: "name": "Масло "Лукойл" 5 л".
_INNER_QUOTES = re.compile(r'("(?:name|description)"\s*:\s*")(.*?)(?="\s*(?:,\s*"[@\w]+"\s*:|}))', re.S)


def extract(html: str, base: str) -> tuple[list[Any], list[Any]]:
    """A page's JSON-LD and its microdata. A broken block costs only itself."""
    data = html.replace("\x00", "").encode(errors="replace")
    try:
        tree = _extruct().utils.parse_html(data, encoding="UTF-8")
    except (SyntaxError, ValueError, ParserError):
        return [], []
    json_ld = []
    for script in tree.xpath('//script[contains(translate(@type, "LDJSON", "ldjson"), "ld+json")]'):
        with suppress(ValueError, RecursionError):
            json_ld.append(_plain(_json_ld(script)))
    return json_ld, _microdata(tree, base)


def _microdata(tree: Any, base: str) -> list[Any]:
    _drop_broken_links(tree)
    extractor = _extruct().MicrodataExtractor(add_html_node=True)
    try:
        items = extractor.extract_items(tree, base)
        return [_plain(item) for item in items]
    except (ValueError, RecursionError):
        return []


def _drop_broken_links(tree: Any) -> None:
    for element in tree.xpath("//*[@itemprop][@href or @src]"):
        for name in ("href", "src"):
            link = element.get(name, "")
            if "://" in link and not address(link):
                del element.attrib[name]


def _extruct() -> Any:
    """The extruct library. It is loaded at first use, since it would add a fifth to the start of every command."""
    return import_module("extruct")


def many(value: Any) -> list[Any]:
    """A value as a list, since any key may hold one value, several or none."""
    if isinstance(value, list):
        return value
    if value is None:
        return []
    return [value]


def kinds(item: Item) -> set[str]:
    """An item's types, such as "product" for "https://schema.org/Product"."""
    return {_term(name) for name in many(item.get("@type")) if isinstance(name, str)}


def text(value: Any) -> str:
    """The text of the first value that has any. An item stands for its name."""
    for candidate in many(value):
        if isinstance(candidate, dict):
            candidate = text(candidate.get("@value") or candidate.get("name"))
        if type(candidate) not in (str, int, Decimal):
            continue
        if found := clean(unescape(str(candidate))):
            return found
    return ""


def walk(value: Any) -> Iterator[Item]:
    """Every item in a value, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from walk(child)


def _json_ld(script: Any) -> list[Any]:
    """The items of a script. Where its JSON is broken, the usual mistakes are mended first."""
    script.set("type", "application/ld+json")
    with suppress(ValueError, TypeError):
        if items := _extruct().JsonLdExtractor().extract_items(script):
            return list(items)
    source = _WRAPPING.sub("", script.text or "")
    source = _BAD_ESCAPE.sub(r"\1", source)
    source = _TRAILING_COMMA.sub("", source)
    with suppress(ValueError):
        return _documents(source)
    return _documents(_INNER_QUOTES.sub(_with_quotes_escaped, source))


def _with_quotes_escaped(match: re.Match[str]) -> str:
    key, value = match.groups()
    return key + re.sub(r'(?<!\\)"', r'\\"', value)


def _documents(source: str) -> list[Any]:
    """The JSON documents of a script. Some shops put several in one."""
    decoder = json.JSONDecoder(strict=False)
    documents: list[Any] = []
    while True:
        source = source.lstrip(" \t\r\n,;")
        if not source.startswith(("{", "[")):
            return documents
        document, end = decoder.raw_decode(source)
        documents.append(document)
        source = source[end:]


def _plain(value: Any) -> Any:
    """A value in this module's shape, with exact numbers. A microdata item keeps its element under "@node"."""
    if isinstance(value, list):
        return [_plain(child) for child in value]
    if isinstance(value, float):
        return Decimal(str(value))
    if not isinstance(value, dict):
        return value
    item = {_term(key): _plain(child) for key, child in value.items() if key != "htmlNode"}
    element = value.get("htmlNode")
    is_json = isinstance(element, str | int | float | list | dict | None)
    if is_json:
        return item
    return {**item.get("properties", {}), "@type": item.get("type"), "@node": element}


def _term(name: str) -> str:
    """A key or a type without its vocabulary, in lower case."""
    name = name.strip().rstrip("/")
    return re.split("[/:#]", name)[-1].lower()
