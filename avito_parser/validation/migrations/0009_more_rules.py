from collections.abc import Iterator
from typing import Any

from django.db import migrations

OLD_WORDS = {
    "used": """
        пробег авто, пробег автомобиля, уценка, уцененный
    """,
    "not_original": """
        оригинальное качество
    """,
    "hint": """
        износ, привезен из
    """,
}
NEW_WORDS = {
    "used": """
        с обменом на, в обмен на вашу, взамен вашей, залог за старую, собран из новых, капремонт выполнен, после
        дефектовки, дефектованный, отдефектованный, проверен перед снятием, проверен до снятия, видео до снятия, с
        рабочего автомобиля, с рабочей машины, с живой машины, с целого автомобиля, авто донор, автомобиль донор,
        считай новый, автошрот, half cut
    """,
    "not_original": """
        хороший китай, китай хорошего качества, не отличить от оригинала, идентичен оригиналу, аналогичен оригиналу,
        альтернатива оригиналу, на уровне оригинала, стороннего производителя, noname, ноунейм
    """,
    "hint": """
        уценка, уцененный
    """,
    "harmless": """
        стоял на складе, стоял на полке, от подделки, на подделку, за подделку, в цвет кузова
    """,
}
RESPELT_BRANDS = {
    "Hyundai/Хендай/Хундай": "Hyundai/Хендай/Хундай/Hundai/Hyundaikia",
    "Mercedes/Mercedes-Benz/Мерседес/Daimler/Maybach/MB": "Mercedes/Mercedes-Benz/Мерседес/Daimler/Maybach/MB/Mersedes/Mercedesbenz",
    "Land Rover/Range Rover/Ленд Ровер": "Land Rover/Range Rover/Ленд Ровер/Landrover",
    "BorgWarner/Borg Warner": "BorgWarner/Borg Warner/Борг Варнер",
}
NEW_BRANDS = {
    "supplier": """
        Iwis, Tsubaki, Schaeffler, Jtekt
    """,
    "aftermarket": """
        Aber, Alnsu, Aspaco, Dagger, Kusima, Imale, Imleng, Raceorly, FAI, OSK, Cloyes, Bapmic, Frey, Lauber, Lizarte,
        Elstock, Cevam, Emmetec, Dynamatrix, Krafttech, Mecarm, Rymec, Transpeed, Lintex, Cifam, Icer, Galfer,
        Powerstop, Tomex, Frixa, Startec, Eldix, Unipoint, Ordonez, Thermotec, Koyorad, Jorden, Norplast, Vland,
        Aerosus, Miessler, Yiconton, Auger, Templin, Euroricambi, Mec-Diesel, Hanse, Jeenice, Shinkai
    """,
}


def entries(lists: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((" ".join(entry.split()), kind) for kind, text in lists.items() for entry in text.split(","))


def update_lists(apps: Any, schema_editor: Any) -> None:
    """What the operator has edited, switched off, deleted or added stays as they left it."""
    words, brands = apps.get_model("validation", "StopWord").objects, apps.get_model("validation", "Brand").objects
    new_words = dict(entries(NEW_WORDS))
    for text, kind in entries(OLD_WORDS):
        untouched = words.filter(text=text, kind=kind, active=True)
        if text in new_words:
            untouched.update(kind=new_words.pop(text))
        else:
            untouched.update(active=False)
    words.bulk_create((words.model(text=text, kind=kind) for text, kind in new_words.items()), ignore_conflicts=True)
    for old, new in RESPELT_BRANDS.items():
        if not brands.filter(names=new).exists():
            brands.filter(names=old).update(names=new)
    known = {name.casefold() for names in brands.values_list("names", flat=True) for name in names.split("/")}
    new_brands = [(names, kind) for names, kind in entries(NEW_BRANDS) if names.split("/")[0].casefold() not in known]
    brands.bulk_create(brands.model(names=names, kind=kind) for names, kind in new_brands)


class Migration(migrations.Migration):
    dependencies = [("validation", "0008_failed_cards")]
    operations = [migrations.RunPython(update_lists, migrations.RunPython.noop)]
