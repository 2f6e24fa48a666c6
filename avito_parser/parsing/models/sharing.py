"""Fields whose values are stored once for a listing, however many of its rows repeat them.

To the ORM they are ordinary columns. A trigger moves what is written into a row of a table of texts, or finds it there
already, and leaves null and a pointer behind. A query reads through the pointer. Wholly blank texts stay in place.

Two writers may both add the same text. That wastes a row, where a unique index would make one wait for the other.
"""

from typing import TYPE_CHECKING, Any

import pgtrigger
from django.db import models
from django.db.models.expressions import Col
from django.db.models.functions import Coalesce

# A connection keeps a trigger's plans, and one made while the table was empty would read all of it for every row.
_SHARE = """
    SET LOCAL enable_seqscan = off;
    IF NEW.{pointer} IS NOT NULL THEN
        SELECT * INTO known FROM {table} WHERE id = NEW.{pointer};
    END IF;
    {fill}
    NEW.{pointer} := NULL;
    IF ({new}) <> ({blanks}) THEN
        listing := {listing};
        SELECT id INTO NEW.{pointer} FROM {table} WHERE listing_id = listing AND ({columns}) = ({new}) LIMIT 1;
        IF NOT FOUND THEN
            INSERT INTO {table} (listing_id, {columns}) VALUES (listing, {new}) RETURNING id INTO NEW.{pointer};
        END IF;
        {empty}
    END IF;
    SET LOCAL enable_seqscan TO DEFAULT;
    RETURN NEW;
"""


class _ThroughPointer(Col):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        field: Any = self.target
        pointer = field.model._meta.get_field(field.via)
        own, text_id = (Col(self.alias, each).as_sql(compiler, connection)[0] for each in (field, pointer))
        shared = f"SELECT {field.column} FROM {pointer.related_model._meta.db_table} shared WHERE shared.id = {text_id}"
        return f"COALESCE({own}, ({shared}))", []


class _Shared(models.Field):
    def __init__(self, *args: Any, via: str = "text", **options: Any) -> None:
        """`via` names the model's `text_pointer`."""
        self.via = via
        options.update(null=True, blank=True)
        super().__init__(*args, **options)

    def deconstruct(self) -> Any:
        name, path, args, options = super().deconstruct()
        return name, path, args, {**options, "via": self.via}

    def get_col(self, alias: str, output_field: Any = None) -> Col:
        return _ThroughPointer(alias, self, output_field)


if TYPE_CHECKING:
    # Null is only how a value is stored. No reader gets it.
    def SharedText(*args: Any, **options: Any) -> Any: ...
    def SharedJSON(*args: Any, **options: Any) -> Any: ...
else:

    class SharedText(_Shared, models.TextField):
        def get_default(self) -> str:
            return ""

    class SharedJSON(_Shared, models.JSONField):
        def get_default(self) -> dict[str, Any]:
            return {}


def text_pointer(texts: type[models.Model]) -> Any:
    """It needs no index: a text's users are found among the rows of its listing."""
    options: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False, "editable": False}
    return models.ForeignKey(texts, models.DO_NOTHING, null=True, blank=True, **options)


def sharing(via: str, texts: type[models.Model], listing: str = "NEW.listing_id") -> pgtrigger.Trigger:
    """The trigger for all the fields that `texts` has. `listing` is SQL for the row's Avito id."""
    fields = [field for field in texts._meta.fields if field.name not in ("id", "listing")]
    blanks = {field.name: "'{}'::jsonb" if isinstance(field, models.JSONField) else "''" for field in fields}
    body = _SHARE.format(
        table=texts._meta.db_table,
        pointer=f"{via}_id",
        listing=listing,
        columns=", ".join(blanks),
        blanks=", ".join(blanks.values()),
        new=", ".join(f"NEW.{name}" for name in blanks),
        fill=" ".join(f"NEW.{name} := coalesce(NEW.{name}, known.{name}, {blank});" for name, blank in blanks.items()),
        empty=" ".join(f"NEW.{name} := NULL;" for name in blanks),
    )
    return pgtrigger.Trigger(
        name=f"share_{via}",
        when=pgtrigger.Before,
        operation=pgtrigger.Insert | pgtrigger.UpdateOf(*blanks),
        declare=[("known", texts._meta.db_table), ("listing", "bigint")],
        func=" ".join(body.split()),
    )


def by_join(model: type[models.Model], name: str, path: str = "") -> Any:
    """Any field for `values_list`. Over many rows, one join is cheaper than a look-up for each shared field."""
    field = model._meta.get_field(name)
    if not isinstance(field, _Shared):
        return f"{path}{name}"
    return Coalesce(f"{path}{field.via}__{name}", models.Value(field.get_default(), field), output_field=field)
