"""Slips in the admin that would lock the operator out, or list one thing twice."""

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from avito_parser.articles.models import Brand
from avito_parser.validation.models import SellerDecision, StopWord

FLAGS = {"is_active": "on", "is_staff": "on", "is_superuser": "on"}


def change_without(flag):
    fields = {"username": "admin", "date_joined_0": "2026-01-01", "date_joined_1": "10:00", **FLAGS}
    del fields[flag]
    return lambda pk: (reverse("admin:auth_user_change", args=[pk]), fields)


LOCKOUTS = {
    "delete": lambda pk: (reverse("admin:auth_user_delete", args=[pk]), {"post": "yes"}),
    "delete chosen": lambda pk: (
        reverse("admin:auth_user_changelist"),
        {"action": "delete_selected", "_selected_action": [pk], "post": "yes"},
    ),
    **{flag: change_without(flag) for flag in FLAGS},
}


def can_log_in_as_admin(pk):
    return User.objects.filter(pk=pk, **dict.fromkeys(FLAGS, True)).exists()


@pytest.mark.parametrize("way", LOCKOUTS)
def test_an_administrator_can_go_only_if_another_stays(admin_client, admin_user, way):
    other = User.objects.create_superuser("other", password="secret-word", is_active=False)
    request = LOCKOUTS[way](admin_user.pk)
    assert "would leave no administrator" in admin_client.post(*request, follow=True).text
    assert can_log_in_as_admin(admin_user.pk)
    User.objects.filter(pk=other.pk).update(is_active=True)
    admin_client.post(*request)
    assert not can_log_in_as_admin(admin_user.pk)


@pytest.mark.parametrize(
    ("model", "field", "listed", "typed"),
    [
        (StopWord, "text", "самопал", "самопал"),
        (StopWord, "text", "чистый самопал", "Чистый  САМОПАЛ"),
        (Brand, "names", "Vydumka/Выдумка", "VYDUMKA"),
        (Brand, "names", "Vydumka/Выдумка", "Novinka/выдумка"),
    ],
)
def test_a_duplicate_is_refused_by_the_name_of_its_twin(admin_client, model, field, listed, typed):
    model.objects.create(**{field: listed})
    kind = {"kind": model().kind}
    page = admin_client.post(reverse(f"admin:validation_{model._meta.model_name}_add"), {field: typed, **kind})
    errors = page.context["adminform"].form.errors
    assert errors == {field: [f"It is in the list already, as “{listed}”. Change that entry instead."]}


def test_twins_that_were_stored_earlier_can_still_be_edited(admin_client):
    Brand.objects.create(names="Vydumka")
    twin = Brand.objects.create(names="VYDUMKA")
    admin_client.post(
        reverse("admin:validation_brand_change", args=[twin.pk]), {"names": twin.names, "kind": twin.kind}
    )
    assert Brand.objects.get(active=False) == twin


def test_a_decision_on_a_seller_replaces_the_one_that_spells_it_otherwise(admin_client):
    SellerDecision.objects.create(name="АВТО МИР", standing="block")
    admin_client.post(reverse("decide_seller"), {"seller": "Авто Мир", "standing": "trust"})
    assert SellerDecision.objects.get().standing == "trust"
    admin_client.post(reverse("decide_seller"), {"seller": "авто мир", "standing": "undo"})
    assert not SellerDecision.objects.exists()
