from django.db import migrations

from avito_parser.common.problem_field import ProblemField


class Migration(migrations.Migration):
    dependencies = [("validation", "0021_history")]

    operations = [
        migrations.AlterField("aifault", "message", ProblemField(verbose_name="problem")),
        migrations.AlterField(
            "answer", "search_problem", ProblemField(blank=True, verbose_name="doubt about the search")
        ),
    ]
