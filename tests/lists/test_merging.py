"""An edit of the rules' lists acts on the parts and their current answers."""

import pytest
from django.urls import reverse

from avito_parser.articles.models import Article, Brand, Part, PartList, UploadRow, Watch
from avito_parser.batches.merging import pointing_at_parts, rekey_parts
from avito_parser.common.brands import BrandList
from avito_parser.validation.current import count_stale
from avito_parser.validation.decisions import decide_on_listing
from avito_parser.validation.models import AIAnswer, ListingDecision
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.stored_rules import load_rulebook
from tests.lists.test_current_answers import NUMBER, figures, offer
from tests.support.rows import add_numbers, exported, measure, new_worker, validate_all

HEADER = "Артикул;Бренд"


def add_entry(client, model, **fields):
    return client.post(reverse(f"admin:validation_{model}_add"), {"active": "on", **fields}, follow=True).text


def test_a_merge_knows_every_table_that_points_at_a_part():
    relations = [each for each in Part._meta.get_fields(include_hidden=True) if each.is_relation]
    assert {each.related_model for each in relations} == set(pointing_at_parts())


def test_parts_that_an_edit_makes_one_are_merged_with_all_that_they_had(admin_client, market):
    ads = offer(market, 1000, 1100, 1200, 1300, 1400)
    batches = [measure(market, HEADER, f"{NUMBER};{brand}", into=brand) for brand in ("VAG", "Cupra")]
    older, newer = Part.objects.order_by("id")
    decide_on_listing(older, ads[0].id, True, "first")
    decide_on_listing(newer, ads[0].id, False, "second")
    decide_on_listing(older, ads[1].id, False, "first")
    AIAnswer.objects.create(part=newer, listing_id=ads[2].id, fingerprint="old", passed=False, reason="worn")
    Watch.objects.create(part_list=PartList.objects.get(name="Cupra"), every_days=7, parts=[newer.pk])
    recorded = list(map(exported, batches))

    page = add_entry(admin_client, "brand", names="Cupra", kind="car_maker", group="Audi")
    assert "number and brand: 1." in page
    assert "judged again in the background: 1." in page
    validate_all()

    assert Part.objects.get() == older
    assert set(ListingDecision.objects.values_list("author", "passed")) == {("second", False), ("first", False)}
    assert [figures(batch.part_list)["lowest"] for batch in batches] == [1300, 1300]
    assert list(map(exported, batches)) == recorded
    assert set(UploadRow.objects.exclude(part=None).values_list("part", flat=True)) == {older.pk}
    assert Watch.objects.get().parts == [older.pk]
    assert len(admin_client.get(f"/parts/{NUMBER}/cupra/").context["records"]) == 2


def test_a_validator_loses_an_article_whose_part_is_merged_away(db):
    add_numbers(HEADER, f"{NUMBER};Zorvex", f"{NUMBER};Vydumka")
    Article.objects.update(worker=new_worker("validator"))
    Brand.objects.create(names="Zorvex/Vydumka")
    rekey_parts()
    assert [article.worker_id is None for article in Article.objects.order_by("id")] == [False, True]


def test_deleting_a_brand_gives_its_parts_their_own_key_and_two_may_swap_keys(admin_client):
    one = Brand.objects.create(names="Zorvex", group="Left")
    other = Brand.objects.create(names="Vydumka", group="Right")
    add_numbers(HEADER, f"{NUMBER};Zorvex", f"{NUMBER};Vydumka")
    Brand.objects.filter(pk=one.pk).update(group="Right")
    Brand.objects.filter(pk=other.pk).update(group="Left")
    assert rekey_parts() == 0
    chosen = {"action": "delete_selected", "_selected_action": [one.pk], "post": "yes"}
    admin_client.post(reverse("admin:validation_brand_changelist"), chosen)
    assert dict(Part.objects.values_list("brand", "brand_key")) == {"Zorvex": "zorvex", "Vydumka": "left"}


def test_groups_named_after_each_other_are_one():
    assert BrandList([("Zorvex", "Vydumka"), ("Vydumka", "Zorvex"), ("Third", "Zorvex")]).same("Third", "Zorvex")


@pytest.mark.parametrize(("own", "named"), [("Toyota", "Subaru"), ("Febi", "Swag")])
def test_the_rules_follow_the_groups(db, own, named):
    listing = Offer(id=1, title="Фильтр масляный 9091510003", description=f"Новый. Бренд: {named}", price=900)

    def is_confirmed():
        rulebook = load_rulebook()
        return bool(rulebook.assess(listing, rulebook.learn(Wanted("9091510003", own, ""), [listing])).confirmed)

    assert not is_confirmed()
    Brand.objects.filter(names__startswith=named).update(group=own)
    assert is_confirmed()


def test_a_new_stop_word_and_a_deleted_answer_of_the_model_act_by_themselves(admin_client, market):
    ads = offer(market, 1000, 1100, 1200, 1300)
    ads[0].title += " самопал"
    part_list = measure(market, NUMBER).part_list
    answer = AIAnswer.objects.create(part=Part.objects.get(), listing_id=ads[1].id, fingerprint="old", passed=False)

    assert "in the background: 1." in add_entry(admin_client, "stopword", text="самопал", kind="not_original")
    validate_all()
    assert (figures(part_list)["lowest"], count_stale()) == (1200, 0)

    admin_client.post(reverse("admin:validation_aianswer_delete", args=[answer.pk]), {"post": "yes"})
    assert count_stale() == 1
    validate_all()
    assert figures(part_list)["lowest"] == 1100
