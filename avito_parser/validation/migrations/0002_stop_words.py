from typing import Any

from django.db import migrations

WORDS = "б/у, бу, аналог, копия, реплика, неоригинал, не оригинал, контрактный, восстановленный, разборка"


def add_words(apps: Any, schema_editor: Any) -> None:
    stop_word = apps.get_model("validation", "StopWord")
    stop_word.objects.bulk_create(stop_word(text=text) for text in WORDS.split(", "))


class Migration(migrations.Migration):
    dependencies = [("validation", "0001_initial")]
    operations = [migrations.RunPython(add_words, migrations.RunPython.noop)]
