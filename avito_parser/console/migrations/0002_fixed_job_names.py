from typing import Any

from django.db import migrations

NAMES = {
    "avito_parser.console.remeasuring.repeat": "avito_parser.jobs.repeat_batch",
    "avito_parser.shops.search.jobs.repeat": "avito_parser.jobs.repeat_shop_search",
    "avito_parser.shops.upkeep.tend_shops": "avito_parser.jobs.tend_shops",
}


def rename(apps: Any, schema_editor: Any) -> None:
    for old, new in NAMES.items():
        apps.get_model("django_q", "Schedule").objects.filter(func=old).update(func=new)


class Migration(migrations.Migration):
    dependencies = [("console", "0001_initial"), ("django_q", "0018_task_success_index")]

    operations = [migrations.RunPython(rename)]
