"""Slips in the admin that would lock the operator out, or list one thing twice."""

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from avito_parser.validation.models import Brand, Seller, StopWord
from tests.support.rows import add_numbers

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
        (Seller, "name", "Авто Мир", "АВТО МИР"),
    ],
)
def test_a_duplicate_is_refused_by_the_name_of_its_twin(admin_client, model, field, listed, typed):
    model.objects.create(**{field: listed})
    kind = {} if model is Seller else {"kind": model().kind}
    page = admin_client.post(reverse(f"admin:validation_{model._meta.model_name}_add"), {field: typed, **kind})
    errors = page.context["adminform"].form.errors
    assert errors == {field: [f"It is in the list already, as “{listed}”. Change that entry instead."]}


def test_twins_that_were_stored_earlier_can_still_be_edited(admin_client):
    Seller.objects.create(name="Авто Мир")
    twin = Seller.objects.create(name="АВТО МИР")
    admin_client.post(reverse("admin:validation_seller_change", args=[twin.pk]), {"name": twin.name, "trusted": "on"})
    assert Seller.objects.get(trusted=True) == twin


def test_rating_a_rival_changes_the_entry_that_spells_it_otherwise(admin_client):
    Seller.objects.create(name="АВТО МИР")
    rate = reverse("rate_rival", args=[add_numbers("1K0615301").pk])
    admin_client.post(rate, {"seller": "Авто Мир", "standing": "trust"})
    assert Seller.objects.get().trusted
    admin_client.post(rate, {"seller": "Авто Мир", "standing": "undo"})
    assert not Seller.objects.exists()
