from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.conf import settings
from django.db import migrations


def drop_the_query(apps: Any, schema_editor: Any) -> None:
    """A search pasted from the mobile site kept its `query=` as a filter, and passed it on to every repeat."""
    batches = apps.get_model("articles", "Batch").objects
    for stored in set(batches.filter(search_path__contains="query=").values_list("search_path", flat=True)):
        path, _, query = stored.partition("?")
        filters = urlencode([pair for pair in parse_qsl(query) if pair[0] != "query"])
        mended = f"{path}?{filters}".rstrip("?")
        batches.filter(search_path=stored).update(search_path="" if mended == settings.AVITO_SEARCH_PATH else mended)


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0010_photos_and_bounds"),
    ]

    operations = [
        migrations.RunPython(drop_the_query, migrations.RunPython.noop),
    ]
