"""The model field that holds a problem."""

from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models.lookups import In

from avito_parser.common.problems import NO_PROBLEM, Problem, decode, encode

if TYPE_CHECKING:
    _Base = models.Field[Problem | models.expressions.Combinable, Problem]
else:
    _Base = models.Field


class ProblemField(_Base):
    """A text column that holds `problems.encode` of a problem, so it is empty where there is none."""

    empty_values = [*models.Field.empty_values, NO_PROBLEM]

    def get_internal_type(self) -> str:
        return "TextField"

    def get_default(self) -> Problem:
        return NO_PROBLEM

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Problem | None:
        return self.to_python(value)

    def to_python(self, value: Problem | str | None) -> Problem | None:
        return decode(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Problem | str | None) -> str | None:
        return encode(value) if isinstance(value, Problem) else value

    def value_to_string(self, obj: models.Model) -> str:
        return encode(self.value_from_object(obj))


def stored_with_words(rows: models.QuerySet[Any], field: str, words: str) -> list[str]:
    """The stored forms in this field of the rows whose English holds the words, in any case.

    The database knows no wording, so the distinct problems are read and searched here.
    """
    as_stored = models.ExpressionWrapper(models.F(field), models.TextField())
    distinct = rows.exclude(**{field: NO_PROBLEM}).order_by().values_list(as_stored, flat=True).distinct()
    return [stored for stored in distinct if words.lower() in decode(stored).english.lower()]


@ProblemField.register_lookup
class EnglishContains(models.Lookup):
    """`icontains` on a problem's English, which is what the admin's search box asks for."""

    lookup_name = "icontains"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        field = self.lhs.target
        matching = stored_with_words(field.model._base_manager.all(), field.name, self.rhs)
        return compiler.compile(In(self.lhs, matching))
