from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("parsing", "0007_storage")]

    operations = [
        migrations.RemoveIndex(model_name="finding", name="finding_in_batch"),
        migrations.AlterField(
            model_name="finding",
            name="card",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=models.SET_NULL,
                to="parsing.snapshot",
                verbose_name="card",
            ),
        ),
        migrations.AddIndex(model_name="finding", index=models.Index(fields=["batch"], name="finding_in_batch")),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("article", None)), fields=["batch", "id"], name="finding_of_id_list"
            ),
        ),
    ]
