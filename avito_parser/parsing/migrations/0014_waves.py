from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT


def _steps_for(task: str) -> list[migrations.operations.base.Operation]:
    queue = models.Index(
        fields=["is_parked", "-priority", "wave", "id"], condition=models.Q(outcome=""), name=f"{task}_queue"
    )
    return [
        migrations.AddField(task, "wave", models.BigIntegerField(db_default=0, editable=False)),
        migrations.AddField(task, "is_parked", models.BooleanField(db_default=False, editable=False)),
        migrations.RemoveIndex(task, f"{task}_queue"),
        migrations.AddIndex(task, queue),
    ]


class Migration(migrations.Migration):
    dependencies = [
        ("parsing", "0013_markets"),
    ]

    operations = [*_steps_for("catalogtask"), *_steps_for("objecttask"), RECORD_WITH_THE_COMMIT]
