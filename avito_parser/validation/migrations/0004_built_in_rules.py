from typing import Any

from django.db import migrations

from avito_parser.validation.rules.rulebook import built_in


def add_rules(apps: Any, schema_editor: Any) -> None:
    stop_word, brand = apps.get_model("validation", "StopWord"), apps.get_model("validation", "Brand")
    for text, kind in built_in("words"):
        stop_word.objects.update_or_create(text__iexact=text, defaults={"text": text, "kind": kind})
    brand.objects.bulk_create(
        (brand(names=names, kind=kind) for names, kind in built_in("brands")), ignore_conflicts=True
    )
    apps.get_model("validation", "SellerPolicy").objects.get_or_create()


class Migration(migrations.Migration):
    dependencies = [("validation", "0003_rules_and_ai_state")]
    operations = [migrations.RunPython(add_rules, migrations.RunPython.noop)]
