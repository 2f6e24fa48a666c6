"""Avito's dates: relative, or without a year, and in Moscow time."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

MOSCOW = ZoneInfo("Europe/Moscow")

_MONTHS = ["янв", "фев", "мар", "апр", "мая", "июн", "июл", "авг", "сен", "окт", "ноя", "дек"]
_UNITS = {
    "сек": timedelta(seconds=1),
    "мин": timedelta(minutes=1),
    "час": timedelta(hours=1),
    "день": timedelta(days=1),
    "дн": timedelta(days=1),
    "недел": timedelta(weeks=1),
    "месяц": timedelta(days=30),
    "год": timedelta(days=365),
    "лет": timedelta(days=365),
}
_DAYS_BACK = {"позавчера": 2, "вчера": 1, "сегодня": 0}
# "3 дня назад", "час назад".
_AGO = re.compile(rf"(?:(?P<count>\d{{1,3}}) )?(?P<unit>{'|'.join(_UNITS)})\w*\.? назад")
# "5 марта", "5 марта 2024".
_DAY = re.compile(rf"(?P<day>\d\d?) (?P<month>{'|'.join(_MONTHS)})\w*\.?(?: (?P<year>\d{{4}}))?")
_TIME = re.compile(r"\b(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)")
# Enough to reach a 29 February.
_YEARS_TRIED = 5


def read_date(text: str, now: datetime) -> datetime | None:
    """The moment that a text such as "вчера в 14:05" names, or None if it names none."""
    text = text.lower()
    now = now.astimezone(MOSCOW).replace(microsecond=0)
    if "только что" in text:
        return now
    if ago := _AGO.search(text):
        count = int(ago["count"] or 1)
        return now - count * _UNITS[ago["unit"]]

    today = now.replace(hour=0, minute=0, second=0)
    if time := _TIME.search(text):
        today = today.replace(hour=int(time["hour"]), minute=int(time["minute"]))
    for word, days in _DAYS_BACK.items():
        if word in text:
            return today - timedelta(days=days)

    date = _DAY.search(text)
    if not date:
        return None
    day = int(date["day"])
    month = _MONTHS.index(date["month"]) + 1
    if date["year"]:
        return _on_day(today, int(date["year"]), month, day)
    return _latest_past(today, month, day)


def _latest_past(today: datetime, month: int, day: int) -> datetime | None:
    """The latest such day that has come."""
    for years_back in range(_YEARS_TRIED):
        moment = _on_day(today, today.year - years_back, month, day)
        if moment and moment <= today:
            return moment
    return None


def _on_day(moment: datetime, year: int, month: int, day: int) -> datetime | None:
    """The same time on another day, or None if there is no such day."""
    try:
        return moment.replace(year=year, month=month, day=day)
    except ValueError:
        return None
