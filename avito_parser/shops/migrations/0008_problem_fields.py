from django.db import migrations

from avito_parser.common.problem_field import ProblemField


class Migration(migrations.Migration):
    dependencies = [("shops", "0007_markets_of_prices")]

    operations = [
        migrations.AlterField("shopquery", "problem", ProblemField(blank=True, verbose_name="problem")),
        migrations.AlterField("shoprest", "problem", ProblemField(verbose_name="problem")),
        migrations.AlterField(
            "parsingsource", "last_error", ProblemField(blank=True, editable=False, verbose_name="last error")
        ),
    ]
