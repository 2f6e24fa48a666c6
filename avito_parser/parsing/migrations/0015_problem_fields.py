from django.db import migrations

from avito_parser.common.problem_field import ProblemField


class Migration(migrations.Migration):
    dependencies = [("parsing", "0014_waves")]

    operations = [
        migrations.AlterField("catalogtask", "problem", ProblemField(blank=True, verbose_name="problem")),
        migrations.AlterField("objecttask", "problem", ProblemField(blank=True, verbose_name="problem")),
        migrations.AlterField("probe", "problem", ProblemField(blank=True, verbose_name="problem")),
        migrations.AlterField("search", "problem", ProblemField(blank=True, verbose_name="doubt about the search")),
    ]
