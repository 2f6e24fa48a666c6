"""What the API takes and gives."""

from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from ninja import Schema
from pydantic import BaseModel, ConfigDict, Field, model_validator

from avito_parser.articles.brands import load_brands
from avito_parser.articles.columns import ALL_ROLES
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import LONGEST_NAME, PartList, Watch
from avito_parser.common.tables.report import ImportReport
from avito_parser.common.tables.rows import Row
from avito_parser.common.text import one_line
from avito_parser.console.model_fields import schema_field

_FIRST_LINE = 2
_MOST_IN_A_CELL = 200
_MOST_EXACT = 10**15
MAX_NUMBERS = 100_000
Text = Annotated[str, Field(max_length=1000)]


class PartIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    number: Text
    brand: Text | None = None
    name: Text | None = None
    cost: Annotated[float, Field(strict=True)] | Text | None = None
    own_price: Annotated[float, Field(strict=True)] | Text | None = None
    stock: Annotated[int, Field(strict=True, ge=0, lt=10**9)] | None = None
    condition: Literal["new", "used"] | None = None
    originality: Literal["original", "analog"] | None = None
    ad_ids: list[Annotated[int, Field(strict=True, gt=0, lt=10**15)]] | None = Field(None, max_length=_MOST_IN_A_CELL)
    successors: list[Text] | None = Field(None, max_length=_MOST_IN_A_CELL)
    cross_numbers: list[Text] | None = Field(None, max_length=_MOST_IN_A_CELL)
    cross_brand: Text | None = None


class UploadIn(BaseModel):
    """Rows and options. An option that is not given stays as the list has it."""

    model_config = ConfigDict(extra="forbid")

    numbers: list[Text | PartIn] = Field(min_length=1, max_length=MAX_NUMBERS)
    priority: int = schema_field(PartList, "priority")
    card_limit: int | None = schema_field(PartList, "card_limit", description="The cheapest N; 0 is none, null is all.")
    cards_until_sure: bool = schema_field(
        PartList, "cards_until_sure", description="Only until the lowest price is sure; not with `card_limit`."
    )
    least_price: int | None = schema_field(PartList, "least_price")
    shop_days: int | None = schema_field(PartList, "shop_days")
    photo_limit: int = schema_field(PartList, "photo_limit", description="How many offers' photos the AI may check.")
    ai_budget: float | None = schema_field(PartList, "ai_budget", description="In dollars.")
    condition: Literal["new", "used", ""] = schema_field(
        PartList, "condition", description="Of the rows that do not say."
    )
    searches_cross_numbers: bool = schema_field(PartList, "searches_cross_numbers")
    search_url: str = Field("", description="A search on Avito, whose path and filters are used.")

    @model_validator(mode="after")
    def _one_choice_of_cards(self) -> Self:
        if self.cards_until_sure and self.card_limit is not None:
            raise ValueError("give card_limit or cards_until_sure, not both")
        return self


class BatchIn(UploadIn):
    name: str = Field("", max_length=LONGEST_NAME)
    list: str | None = Field(None, max_length=LONGEST_NAME, description="The list to make or update.")


class ListIn(UploadIn):
    name: str = Field(max_length=LONGEST_NAME)
    skip_processed: bool = Field(False, description="Measure only the parts never measured, which may be none.")


class RefreshIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    filter: Text = Field("", description="The report's query string.")
    number: Text | None = Field(None, description="Only the rows with this part number, in any spelling.")
    pages: int | None = schema_field(Watch, "pages_a_day", strict=True, description="The most pages to load.")


class WatchIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    every_days: int = schema_field(Watch, "every_days", strict=True)
    pages_a_day: int | None = schema_field(Watch, "pages_a_day", strict=True, description="The most; null is none.")
    filter: Text = Field("", description="The report's query string, applied anew at each turn.")


class Paging(Schema):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(50, ge=1, le=200)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def about(self, count: int) -> dict[str, int | None]:
        return {"count": count, "next_offset": self.rows.stop if self.rows.stop < count else None}


class SubjectOut(BaseModel):
    """What a list and a batch have in common."""

    id: int
    name: str
    priority: int
    card_limit: int | None
    cards_until_sure: bool = False
    least_price: int | None
    shop_days: int | None
    created_at: datetime
    search_path: str = ""
    photo_limit: int = 0
    ai_budget: float | None = None
    condition: str = ""
    searches_cross_numbers: bool = False


class BatchOut(SubjectOut):
    status: Literal["open", "finished", "cancelled"]
    kind: str
    list_id: int | None = Field(description="Null for a batch of listing ids.")


class Refreshing(BatchOut):
    parts: int


class WatchTerms(BaseModel):
    every_days: int
    pages_a_day: int | None
    filter: str
    paused: bool


class LargerBudget(BaseModel):
    pages_a_day: int
    days: int


class WatchCost(BaseModel):
    """A rough estimate of a day, once every part has been measured."""

    pages_a_day: int
    seconds_a_day: int
    megabytes_a_day: int
    proxies: int
    fits: bool = Field(description="Whether the interval can be kept.")
    enough_pages_a_day: int
    oldest_days: int = Field(description="How old answers get.")
    lacks_browsers: bool
    larger: LargerBudget | None = Field(description="The interval that a larger budget would buy.")


class WatchFreshness(BaseModel):
    """The shares of the list, from 0 to 1, with an answer under a day and under a week old."""

    day: float | None
    week: float | None
    of_money: bool = Field(description="They are shares of the stock's money, or else of the rows.")


class WatchOut(WatchTerms):
    parts: int
    pages_today: int
    cost: WatchCost
    freshness: WatchFreshness


class ListOut(SubjectOut):
    uploaded_at: datetime | None
    rows: int
    answered: int = Field(description="The rows that have a current answer.")
    judging_left: int = Field(description="The parts that wait to be judged again.")
    open_batches: list[int]
    repeat_days: int | None = Field(description="The watch's interval.")
    watch: WatchTerms | None


class Progress(BatchOut):
    total: int
    done: int = Field(description="Measured or failed. What was cancelled is not done.")
    measured: int = 0
    states: dict[str, int]
    outcomes: dict[str, int] = {}
    pages_per_minute: float
    seconds_left: int | None
    waiting_because: str | None


class NoteOut(BaseModel):
    kind: Literal["refused", "skipped", "warning"]
    index: int = Field(description="The place in `numbers`, from 0.")
    line: int = Field(description="What a reason means by a line.")
    value: str
    reason: str


class Refusal(BaseModel):
    detail: str
    notes: list[NoteOut]


class Created(BatchOut):
    added: int
    notes: list[NoteOut]


class ListSaved(ListOut):
    batch_id: int | None = Field(description="Null if no part is left to measure.")
    added: int
    notes: list[NoteOut]


class Page(BaseModel):
    count: int
    next_offset: int | None


class Batches(Page):
    batches: list[BatchOut]


class Lists(Page):
    lists: list[ListOut]


class Results(Page):
    made_up: bool
    articles: list[dict[str, Any]] = Field(description="As in the JSON export, with the report's `figures`.")
    items: list[dict[str, Any]] = Field(description="The listings of a batch of listing ids.")


class ListResults(Results):
    judging_left: int


class Sellers(Page):
    sellers: list[dict[str, Any]] = Field(description="As in the JSON export, without each seller's history.")


def as_table(numbers: Sequence[str | PartIn]) -> Iterator[Row]:
    """A header, and a row for each part.

    A row's last cell, which is not kept, stops an empty number from passing for a blank line and a word for a title.
    """
    yield Row(1, [*ALL_ROLES, "row"], values=list(ALL_ROLES))
    for place, given in enumerate(numbers):
        fields = {"number": given} if isinstance(given, str) else dict(given)
        values = [_value(fields.get(role)) for role in ALL_ROLES]
        yield Row(place + _FIRST_LINE, [*map(str, values), str(place)], values=values)


def _value(given: str | float | list[Any] | None) -> str | float:
    """As a workbook's cell would hold it."""
    if given is None:
        return ""
    if isinstance(given, list):
        return one_line("; ".join(map(str, given)))
    if isinstance(given, str) or not abs(given) < _MOST_EXACT:
        return one_line(str(given))
    return int(given) if given == int(given) else given


def table_reader(roles: Container[str] = ALL_ROLES) -> PriceList:
    """For `as_table`, whose columns leave nothing to guess. It reads the table as if it had only these."""
    choice = {role: index if role in roles else None for index, role in enumerate(ALL_ROLES)}
    return PriceList(ImportReport(), load_brands(), choose=lambda _table: choice)


def notes_json(report: ImportReport) -> list[dict[str, Any]]:
    """The import's notes, each with the place in the request of the number that it is about."""
    return [
        {
            "index": note.line - _FIRST_LINE,
            "kind": note.kind,
            "line": note.line,
            "value": note.value,
            "reason": note.reason,
        }
        for note in report.notes
    ]
