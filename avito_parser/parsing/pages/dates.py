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
_AGO = re.compile(rf"(?:(\d{{1,3}}) )?({'|'.join(_UNITS)})\w*\.? назад")
_DAY = re.compile(rf"(\d\d?) ({'|'.join(_MONTHS)})\w*\.?(?: (\d{{4}}))?")
_TIME = re.compile(r"\b([01]?\d|2[0-3]):([0-5]\d)")


def read_date(text: str, now: datetime) -> datetime | None:
    text, now = text.lower(), now.astimezone(MOSCOW).replace(microsecond=0)
    if "только что" in text:
        return now
    if ago := _AGO.search(text):
        return now - int(ago[1] or 1) * _UNITS[ago[2]]
    time = _TIME.search(text)
    today = now.replace(hour=int(time[1]) if time else 0, minute=int(time[2]) if time else 0, second=0)
    for word, days in _DAYS_BACK.items():
        if word in text:
            return today - timedelta(days=days)
    day = _DAY.search(text)
    return _on_day(today, int(day[1]), _MONTHS.index(day[2]) + 1, day[3]) if day else None


def _on_day(today: datetime, day: int, month: int, year: str | None) -> datetime | None:
    """Without a year, the latest such day that has come."""
    for candidate in [int(year)] if year else range(today.year, today.year - 5, -1):
        try:
            date = today.replace(year=candidate, month=month, day=day)
        except ValueError:
            continue
        if year or date <= today:
            return date
    return None
