"""Problems that were stored in English become codes with values. Only the rows that have a problem are written."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import migrations

from avito_parser.console.migrations._problem_wordings import WORDINGS

COLUMNS = [
    ("articles_article", "problem"),
    ("fleet_aisettings", "last_problem"),
    ("fleet_pause", "reason"),
    ("parsing_catalogtask", "problem"),
    ("parsing_objecttask", "problem"),
    ("parsing_probe", "problem"),
    ("parsing_search", "problem"),
    ("proxies_proxy", "check_result"),
    ("proxies_proxy", "problem"),
    ("shops_parsingsource", "last_error"),
    ("shops_shopquery", "problem"),
    ("shops_shoprest", "problem"),
    ("validation_aifault", "message"),
    ("validation_answer", "search_problem"),
]
# The last value of these is another problem.
WITH_A_CAUSE = {
    "ALL_PROXIES_REST",
    "BAD_CARDS_IN_A_ROW",
    "BAD_SEARCHES_IN_A_ROW",
    "LATER_SEARCH_IN_DOUBT",
    "TROUBLED_TOO_LONG",
    "UNEXPECTED_PAGE",
}
# The values of these may hold spaces. Any other value is one word.
WITH_FREE_TEXT = {"BAD_SELECTOR", "FEED_BROKEN", "ONLY_OTHER_BRANDS", "QUESTION_REFUSED_SAYING"}
ALL_WORDINGS = WORDINGS | {"NONE": "", "TEXT": "%s", "BOTH": "%s; %s"}


def pattern_of(code: str) -> re.Pattern[str]:
    value = "(.*?)" if code in WITH_A_CAUSE | WITH_FREE_TEXT else r"(\S+)"
    return re.compile(re.escape(WORDINGS[code]).replace("%s", value), re.DOTALL)


PATTERNS = {code: pattern_of(code) for code in WORDINGS}


def parse(english: str) -> list[Any]:
    """The code and values that give this very text. One that fits no wording is kept whole."""
    if not english:
        return ["NONE"]
    for code, pattern in PATTERNS.items():
        if found := pattern.fullmatch(english):
            values: list[Any] = list(found.groups())
            if code in WITH_A_CAUSE:
                values[-1] = parse(values[-1])
            return [code, *values]
    first, joint, rest = english.partition("; ")
    if joint:
        halves = [parse(first), parse(rest)]
        if any(half[0] not in ("NONE", "TEXT") for half in halves):
            return ["BOTH", *halves]
    return ["TEXT", english]


def word(problem: list[Any]) -> str:
    code, *values = problem
    return ALL_WORDINGS[code] % tuple(word(value) if isinstance(value, list) else value for value in values)


def to_code(english: str) -> str:
    return json.dumps(parse(english), ensure_ascii=False)


def to_english(stored: str) -> str:
    try:
        return word(json.loads(stored))
    except (ValueError, LookupError, TypeError):
        return stored


def rewrite(convert: Callable[[str], str], apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        for table, column in COLUMNS:
            rewrite_column(convert, cursor, table, column)
    for probe in apps.get_model("parsing", "Probe").objects.only("visits"):
        for visit in probe.visits:
            if visit["problem"]:
                visit["problem"] = convert(visit["problem"])
        probe.save(update_fields=["visits"])


def rewrite_column(convert: Callable[[str], str], cursor: Any, table: str, column: str) -> None:
    cursor.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {column} <> ''")
    texts = [text for (text,) in cursor.fetchall()]
    if not texts:
        return
    # A look-up in an object needs no join, which stale statistics could turn into a scan for each text.
    converted = json.dumps({text: convert(text) for text in texts})
    cursor.execute(f"UPDATE {table} SET {column} = %s::jsonb ->> {column} WHERE {column} <> ''", [converted])


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0019_problem_fields"),
        ("console", "0004_queued_job_names"),
        ("fleet", "0005_problem_fields"),
        ("parsing", "0015_problem_fields"),
        ("proxies", "0004_problem_fields"),
        ("shops", "0008_problem_fields"),
        ("validation", "0022_problem_fields"),
    ]

    operations = [migrations.RunPython(partial(rewrite, to_code), partial(rewrite, to_english))]
