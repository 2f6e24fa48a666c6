"""A shop price is for one market, and a product is known by its maker's number and brand too.

Stored prices keep the terms that they were chosen by, and stored products their histories.
"""

import hashlib
from typing import Any

from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT
from avito_parser.common.chunks import chunked


def digest(parts: list[str]) -> str:
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=16).hexdigest()


def rekey_products(apps: Any, schema_editor: Any) -> None:
    """A key that the product's own fields do not give was made from the source's id, and stays."""
    products = apps.get_model("shops", "ShopProduct").objects
    for some in chunked(products.order_by("id").iterator(), 500):
        rekeyed = []
        for product in some:
            if product.sku:
                old, added = ["sku", product.sku, product.brand], [product.mpn]
            else:
                old, added = ["name", product.url, product.title], [product.brand, product.mpn]
            if product.key == digest(old):
                product.key = digest(old + added)
                rekeyed.append(product)
        products.bulk_update(rekeyed, ["key"])


class Migration(migrations.Migration):
    dependencies = [("shops", "0006_terms_of_prices")]

    operations = [
        migrations.AddField("shopprice", "market", models.CharField(blank=True, default="", db_default="")),
        migrations.AddField("shopprice", "needs_brand", models.BooleanField(default=False, db_default=False)),
        migrations.RemoveConstraint("shopprice", "shop_price_once"),
        migrations.AddConstraint(
            "shopprice",
            models.UniqueConstraint(fields=("job", "normalized", "brand", "market"), name="shop_price_once"),
        ),
        migrations.AddField(
            "shopproduct",
            "condition",
            models.CharField(
                blank=True,
                choices=[("new", "new"), ("used", "used")],
                db_default="",
                default="",
                verbose_name="condition",
            ),
        ),
        migrations.RunPython(rekey_products),
        RECORD_WITH_THE_COMMIT,
    ]
