import pickle
from typing import Any

from django.core.signing import b64_decode
from django.db import migrations
from django_q.signing import SignedPackage

OLD_NAME, NEW_NAME = "avito_parser.console.remeasuring.repeat", "avito_parser.jobs.repeat_batch"


def rename(apps: Any, schema_editor: Any) -> None:
    """A repeat that had already left its schedule for the queue names a function that is gone."""
    for row in apps.get_model("django_q", "OrmQ").objects.all():
        # Another key may have signed it.
        pickled = b64_decode(row.payload.partition(":")[0].encode())
        if OLD_NAME.encode() in pickled:
            row.payload = SignedPackage.dumps(pickle.loads(pickled) | {"func": NEW_NAME})
            row.save()


class Migration(migrations.Migration):
    dependencies = [("console", "0003_decisions")]

    operations = [migrations.RunPython(rename, migrations.RunPython.noop)]
