from django.db import migrations

from avito_parser.common.problem_field import ProblemField


class Migration(migrations.Migration):
    dependencies = [("articles", "0018_repeats_to_watches")]

    operations = [
        migrations.AlterField("article", "problem", ProblemField(blank=True, verbose_name="problem")),
    ]
