from django.db import migrations, models

from avito_parser.common.problem_field import ProblemField


class Migration(migrations.Migration):
    dependencies = [("fleet", "0004_ai_switch")]

    operations = [
        migrations.AlterField("aisettings", "last_problem", ProblemField(blank=True, db_default=models.Value(""))),
        migrations.AlterField("pause", "reason", ProblemField(verbose_name="reason")),
    ]
