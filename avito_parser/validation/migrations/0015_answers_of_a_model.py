import hashlib
import json
from typing import Any

from django.db import migrations, models

from avito_parser.common.brands import brand_key


def name_rejected_listings(apps: Any, schema_editor: Any) -> None:
    """A rejection stands until it is asked about again, so it must be found when the price or the photos have changed."""
    answers = apps.get_model("validation", "AIAnswer").objects
    results = apps.get_model("validation", "ValidationResult").objects
    rejections = results.filter(stage__in=["ai", "photo"], passed=False, finding__article__isnull=False)
    columns = ["article__normalized", "article__brand", "listing", "title", "snippet", "piece_price"]
    rows = rejections.values_list("stage", "reason", "created_at", *(f"finding__{name}" for name in columns))
    for stage, reason, created_at, number, brand, listing_id, *shown in rows.order_by("id").iterator():
        asked = [number, brand.casefold(), listing_id, *(shown if stage == "ai" else ["photo"])]
        fingerprint = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:32]
        names = {"kind": "text" if stage == "ai" else "photo", "brand": brand_key(brand), "listing_id": listing_id}
        said = {"number": number, "passed": False, "reason": reason, "created_at": created_at}
        answers.update_or_create(fingerprint=fingerprint, defaults=names, create_defaults=names | said)


class Migration(migrations.Migration):
    dependencies = [("validation", "0014_rivals")]

    operations = [
        migrations.AddField(
            "aianswer",
            "kind",
            models.CharField(
                choices=[("text", "listing's text"), ("photo", "photo")], default="text", verbose_name="kind"
            ),
        ),
        migrations.AddField("aianswer", "brand", models.CharField(blank=True, default="", verbose_name="brand")),
        migrations.AddField(
            "aianswer", "listing_id", models.BigIntegerField(blank=True, null=True, verbose_name="Avito id")
        ),
        migrations.AddField("aianswer", "model", models.CharField(blank=True, default="", verbose_name="model")),
        migrations.AddField(
            "aianswer", "wording", models.CharField(blank=True, default="", verbose_name="question's fingerprint")
        ),
        migrations.AddField(
            "aianswer", "pictures", models.CharField(blank=True, default="", verbose_name="photos' fingerprint")
        ),
        migrations.AlterField("aianswer", "fingerprint", models.CharField(verbose_name="fingerprint")),
        migrations.AddConstraint(
            "aianswer", models.UniqueConstraint(fields=("fingerprint", "model", "wording"), name="answer_per_question")
        ),
        migrations.AddIndex("aianswer", models.Index(fields=["number", "listing_id"], name="answer_of_listing")),
        migrations.RunPython(name_rejected_listings, migrations.RunPython.noop),
    ]
