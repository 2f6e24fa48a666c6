"""Steps that the migrations of several apps share."""

from typing import Any

from django.db import migrations


def _run_deferred(apps: Any, schema_editor: Any) -> None:
    while schema_editor.deferred_sql:
        schema_editor.execute(schema_editor.deferred_sql.pop(0), None)


def _analyze(apps: Any, schema_editor: Any) -> None:
    """An empty table is left out, since plans made for no rows would read all of it once it has grown."""
    for model in apps.get_models():
        if model._meta.managed and not model._meta.proxy and model._base_manager.exists():
            schema_editor.execute(f"ANALYZE {schema_editor.quote_name(model._meta.db_table)}")


# A migration's last step. With indexes still to make, Django would record the migration only after its commit, and
# a process killed between the two would leave one that can be neither skipped nor run again.
RECORD_WITH_THE_COMMIT = migrations.RunPython(_run_deferred, migrations.RunPython.noop)
ANALYZE = migrations.RunPython(_analyze, migrations.RunPython.noop)
