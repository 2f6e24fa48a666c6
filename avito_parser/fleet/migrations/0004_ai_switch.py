from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0003_photos_and_bounds")]

    operations = [
        migrations.AddField("aisettings", "switched_on", models.BooleanField(db_default=True, default=True)),
        migrations.AddField("aisettings", "last_problem", models.TextField(blank=True, db_default="", default="")),
        migrations.AddField("aisettings", "last_problem_at", models.DateTimeField(blank=True, null=True)),
    ]
