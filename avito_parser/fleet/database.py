"""What the ORM does not offer: the database's clock, named locks, snapshots, hints to the planner and bulk writes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import OperationalError, connection, models, transaction
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from psycopg.errors import LockNotAvailable

from avito_parser.common.chunks import chunked

# Every worker's transaction holds this lock shared, so whoever holds it alone has the tables to itself.
FLEET_LOCK = "fleet"
# Fewer rows are quickly joined by any plan.
_LARGE_LOAD = 1000


class LockBusy(Exception):
    """A lock did not come in time. The transaction that asked for it is lost."""


def fetch_value(sql: str, *params: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        row = cursor.fetchone()
    return row and row[0]


def execute(sql: str, *params: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def execute_named(sql: str, **params: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)


def sql_of(rows: models.QuerySet[Any]) -> tuple[str, Sequence[Any]]:
    """The query's text and parameters, also where Django knows that it gives no rows and would send nothing."""
    return rows.query.get_compiler(rows.db, elide_empty=False).as_sql()


def id_array(ids: Iterable[int]) -> str:
    """The ids as one parameter for `%s::bigint[]`. Preparing thousands one by one takes longer than the query."""
    return "{" + ",".join(map(str, ids)) + "}"


def with_ids(rows: models.QuerySet[Any, Any], ids: Iterable[int]) -> models.QuerySet[Any, Any]:
    """Those of the rows that have these ids, of which there may be thousands."""
    return rows.filter(pk__in=RawSQL("SELECT unnest(%s::bigint[])", [id_array(ids)]))


def next_ids(model: type[models.Model], count: int) -> list[int]:
    """Ids for rows that are yet to be inserted, rising."""
    sql = "SELECT array_agg(nextval(pg_get_serial_sequence(%s, 'id'))) FROM generate_series(1, %s)"
    return sorted(fetch_value(sql, model._meta.db_table, count) or [])


def delete_rows(rows: models.QuerySet[Any]) -> None:
    """In one statement. `delete` would load every row to look for what hangs on it, which here is the caller's job."""
    rows._raw_delete(rows.db)


def now() -> datetime:
    """Machines' clocks differ, so every lease and wait is timed by the database's."""
    return fetch_value("SELECT statement_timestamp()")


def lock(name: str, *, shared: bool = False, within: float | None = None) -> None:
    """Hold a named lock until the transaction ends. `within` is the most seconds to wait for it, and for any later."""
    if within is not None:
        fetch_value("SELECT set_config('lock_timeout', %s, true)", f"{within * 1000:.0f}")
    try:
        fetch_value(f"SELECT pg_advisory_xact_lock{'_shared' if shared else ''}(hashtext(%s))", name)
    except OperationalError as error:
        if within is not None and isinstance(error.__cause__, LockNotAvailable):
            raise LockBusy(name) from error
        raise


@contextmanager
def alone(name: str) -> Iterator[bool]:
    """Whether this is the only holder of the name on any machine. It is freed with the connection, if not before."""
    is_ours = fetch_value("SELECT pg_try_advisory_lock(hashtext(%s))", name)
    try:
        yield is_ours
    finally:
        if is_ours:
            fetch_value("SELECT pg_advisory_unlock(hashtext(%s))", name)


@contextmanager
def in_index_order() -> Iterator[None]:
    """For taking the head of a queue, inside a transaction.

    Until a bulk load is analysed, PostgreSQL takes the queue for nearly empty, and would sort all of it every time.
    """
    fetch_value("SELECT set_config('enable_sort', 'off', true)")
    yield
    fetch_value("SELECT set_config('enable_sort', NULL, true)")


@contextmanager
def without_nested_loops() -> Iterator[None]:
    """For changing a whole batch's rows through a join, inside a transaction.

    Until a bulk load is analysed, PostgreSQL takes it for a few rows, and would compare each with all the others.
    """
    fetch_value("SELECT set_config('enable_nestloop', 'off', true)")
    yield
    fetch_value("SELECT set_config('enable_nestloop', NULL, true)")


def analyse_after_load(row_count: int, tables: Sequence[type[models.Model]]) -> None:
    """Show the planner the rows that this transaction has put into the tables. Two callers must not run at once.

    After a deletion or a rollback it takes a table for empty however it grows, and a join of two such costs the square.
    """
    if row_count < _LARGE_LOAD:
        return
    for table in tables:
        # Analysing an empty table would record the very emptiness that misleads the planner later.
        if not table._base_manager.exists():
            continue
        keys = [field.column for field in table._meta.concrete_fields if field.primary_key or field.is_relation]
        execute(f"ANALYZE {table._meta.db_table} ({', '.join(keys)})")


def tune_for_large_reads() -> None:
    """Until the transaction ends, give queries the memory to sort a whole list, and spend no time compiling them."""
    fetch_value("SELECT set_config('work_mem', '64MB', true), set_config('jit', 'off', true)")


@contextmanager
def snapshot(table: type[models.Model]) -> Iterator[None]:
    """Read the database as it is at this moment, whatever others do meanwhile. An open transaction is used as it is.

    TRUNCATE would empty a table even inside a snapshot, so that of `table`, with all that hangs on it, has to wait.
    """
    if connection.in_atomic_block:
        yield
        return
    with transaction.atomic():
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # A reader that has stalled must not keep deleted rows from being cleaned up for ever.
        execute("SET LOCAL idle_in_transaction_session_timeout = '10min'")
        execute(f"LOCK {table._meta.db_table} IN ACCESS SHARE MODE")
        yield


def copy_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], **common: Any) -> None:
    """Insert rows of the named fields, several times faster than `bulk_create`. Other fields get their defaults."""
    fields = {field.name: field for field in model._meta.concrete_fields}
    names = [model._meta.get_field(name).name for name in names]
    for name, field in fields.items():
        if name not in names and _needs_a_value(field):
            common.setdefault(name, field.get_db_prep_save(field.get_default(), connection))
    columns = ", ".join(f'"{fields[name].column}"' for name in [*names, *common])
    # In chunks, because nothing else may use the connection during a COPY, and the rows may come from a query.
    for chunk in chunked(rows):
        with connection.cursor() as cursor, cursor.copy(f"COPY {model._meta.db_table} ({columns}) FROM STDIN") as copy:
            for row in chunk:
                copy.write_row([*row, *common.values()])


def _needs_a_value(field: Any) -> bool:
    return not (field.primary_key or field.generated or field.db_default is not models.NOT_PROVIDED)


def insert_copies(rows: models.QuerySet[Any], names: Sequence[str], **changes: Any) -> None:
    """Copy the rows' named fields into new rows, inside the database. `changes` are values or expressions."""
    table = rows.model._meta
    fields = {field.attname: field for field in table.concrete_fields}
    values = {name: models.F(name) for name in names} | changes
    for name, field in fields.items():
        if _needs_a_value(field):
            values.setdefault(name, field.get_default())
    expressions = [
        value if hasattr(value, "resolve_expression") else Cast(models.Value(value, fields[name]), fields[name])
        for name, value in values.items()
    ]
    select, params = sql_of((rows if rows.ordered else rows.order_by("pk")).values_list(*expressions))
    columns = ", ".join(f'"{fields[name].column}"' for name in values)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table.db_table} ({columns}) {select}", params)


def update_rows(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Save the named fields in one statement. `bulk_update` builds an expression for every value, which is slow."""
    if not rows:
        return
    table = rows[0]._meta.db_table
    values = json.dumps([{name: getattr(row, name) for name in ("id", *names)} for row in rows])
    changes = ", ".join(f"{name} = new.{name}" for name in names)
    source = f"jsonb_populate_recordset(NULL::{table}, %s::jsonb) AS new"
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {table} SET {changes} FROM {source} WHERE {table}.id = new.id", [values])
