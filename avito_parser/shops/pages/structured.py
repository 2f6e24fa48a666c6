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

_WRAPPING = re.compile(r"^\s*(?:(?://|/\*)?\s*(?:<!--|<!\[CDATA\[)\s*(?:\*/)?)?")
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_INNER_QUOTES = re.compile(r'("(?:name|description)"\s*:\s*")(.*?)(?="\s*(?:,\s*"[@\w]+"\s*:|}))', re.S)


def extract(html: str, base: str) -> tuple[list[Any], list[Any]]:
    """JSON-LD and microdata. A broken block costs only itself."""
    try:
        tree = _extruct().utils.parse_html(html.replace("\x00", "").encode(errors="replace"), encoding="UTF-8")
    except (SyntaxError, ValueError, ParserError):
        return [], []
    linked, micro = [], []
    for script in tree.xpath('//script[contains(translate(@type, "LDJSON", "ldjson"), "ld+json")]'):
        with suppress(ValueError, RecursionError):
            linked.append(_plain(_json_ld(script)))
    for link in tree.xpath("//*[@itemprop][@href or @src]"):
        for name in {"href", "src"} & set(link.attrib):
            if "://" in link.get(name) and not address(link.get(name)):
                del link.attrib[name]
    with suppress(ValueError, RecursionError):
        micro = _plain(_extruct().MicrodataExtractor(add_html_node=True).extract_items(tree, base))
    return linked, micro


def _extruct() -> Any:
    """Loaded at first use, since it would add a fifth to the start of every command."""
    return import_module("extruct")


def many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def kinds(item: Item) -> set[str]:
    return {_term(name) for name in many(item.get("@type")) if isinstance(name, str)}


def text(value: Any) -> str:
    """The first value that has any text; a thing stands for its name."""
    for each in many(value):
        if isinstance(each, dict):
            each = text(each.get("@value") or each.get("name"))
        if type(each) in (str, int, Decimal) and (found := clean(unescape(str(each)))):
            return found
    return ""


def walk(value: Any) -> Iterator[Item]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from walk(each)


def _json_ld(script: Any) -> list[Any]:
    script.set("type", "application/ld+json")
    with suppress(ValueError, TypeError):
        if items := _extruct().JsonLdExtractor().extract_items(script):
            return list(items)
    source = _WRAPPING.sub("", script.text or "")
    source = _TRAILING_COMMA.sub("", _BAD_ESCAPE.sub(lambda match: match[1] or "", source))
    with suppress(ValueError):
        return _documents(source)
    return _documents(_INNER_QUOTES.sub(lambda match: match[1] + re.sub(r'(?<!\\)"', r'\\"', match[2]), source))


def _documents(source: str) -> list[Any]:
    """Some shops put several in one script."""
    found = []
    while (source := source.lstrip(" \t\r\n,;")).startswith(("{", "[")):
        document, end = json.JSONDecoder(strict=False).raw_decode(source)
        found.append(document)
        source = source[end:]
    return found


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return Decimal(str(value))
    if not isinstance(value, dict):
        return value
    item = {_term(key): _plain(each) for key, each in value.items() if key != "htmlNode"}
    if not isinstance(value.get("htmlNode", ""), str | int | float | list | dict | None):
        item = {**item.get("properties", {}), "@type": item.get("type"), "@node": value["htmlNode"]}
    return item


def _term(name: str) -> str:
    return re.split("[/:#]", name.strip().rstrip("/"))[-1].lower()
