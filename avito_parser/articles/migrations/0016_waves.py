from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0015_markets_of_parts"),
    ]

    operations = [
        migrations.AddField(
            model_name="article",
            name="wave",
            field=models.BigIntegerField(db_default=0, editable=False),
        ),
        migrations.AddField(
            model_name="batch",
            name="page_limit",
            field=models.PositiveIntegerField(blank=True, null=True, verbose_name="most pages"),
        ),
        migrations.AddField(
            model_name="batch",
            name="pages",
            field=models.PositiveIntegerField(db_default=0, verbose_name="pages loaded"),
        ),
        migrations.AlterField(
            model_name="batch",
            name="kind",
            field=models.CharField(
                choices=[
                    ("upload", "an upload"),
                    ("again", "measured again"),
                    ("repeat", "a repeat"),
                    ("refresh", "a refresh"),
                    ("watch", "a turn of the watch"),
                    ("cards", "cards only, with no search"),
                    ("judge", "judged again, with no page loaded"),
                    ("ids", "listing ids"),
                ],
                default="upload",
                verbose_name="kind",
            ),
        ),
    ]
