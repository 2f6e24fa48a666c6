from django.db import migrations

from avito_parser.common.problem_field import ProblemField


class Migration(migrations.Migration):
    dependencies = [("proxies", "0003_real_site")]

    operations = [
        migrations.AlterField("proxy", "problem", ProblemField(blank=True, verbose_name="problem")),
        migrations.AlterField("proxy", "check_result", ProblemField(blank=True, verbose_name="result of the check")),
    ]
