import re

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.contrib.auth.models import Group, Permission
from django.urls import get_resolver, reverse

from avito_parser.console.roles import READ_ONLY
from avito_parser.shops.search.runner import pending_queries
from tests.support.rows import add_numbers


def test_every_route_is_behind_a_login_or_a_token(client, db):
    for _view, pattern, *_names in extract_views_from_urlpatterns(get_resolver().url_patterns):
        url = simplify_regex(pattern).replace("\\", "").replace("<label>", "search-1").replace("<app_label>", "auth")
        url = re.sub(
            r"<[^>]+>", "1", url.replace("<market>", "used").replace("<kind>", "png" if "kept" in url else "csv")
        )
        if url in ("/admin/login/", "/api/", "/internal/", "/parser/health"):
            continue
        tried = [client.generic(method, url) for method in ("GET", "POST", "PUT", "DELETE")]
        answers = [answer for answer in tried if answer.status_code != 405]
        assert answers, url
        for answer in answers:
            assert answer.status_code == 401 or re.match("/admin/(login/|$)", answer.get("Location", "")), url


def test_logins_are_throttled_by_name_and_address(client, admin_user):
    def log_in(password, address="127.0.0.1"):
        return client.post("/admin/login/", {"username": "admin", "password": password}, REMOTE_ADDR=address)

    assert [log_in("wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    assert "Too many wrong passwords" in log_in("password").text
    assert log_in("password", "127.0.0.2").status_code == 302


def test_the_read_only_role_sees_only_the_work(db):
    held = set(Group.objects.get(name=READ_ONLY).permissions.values_list("content_type__app_label", "codename"))
    assert ("articles", "view_batch") in held
    assert all(name.startswith("view_") for _app, name in held)
    assert not {app for app, _name in held} & {"auth", "console", "sessions", "axes", "django_q", "admin"}


@pytest.mark.parametrize("verb", ["add", "change"])
@pytest.mark.parametrize("way", ["cancel", "save", "admin", "shops"])
def test_only_who_may_change_a_batch_cancels_or_changes_it(client, django_user_model, verb, way):
    batch = add_numbers("5Q0615301", shop_days=7)
    user = django_user_model.objects.create_user("clerk", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__regex=f"^(view|{verb})_(batch|shopjob)$"))
    client.force_login(user)
    report = client.get(reverse("report", args=[batch.pk])).text
    form = client.get(reverse("settings", args=[batch.pk])).text
    url, data = {
        "admin": (
            reverse("admin:articles_batch_changelist"),
            {"action": "cancel_batches", "_selected_action": batch.pk},
        ),
        "shops": (reverse("stop_shop_search", args=[batch.shop_job.pk]), {}),
    }.get(way, (reverse("act", args=[batch.pk]), {"action": way, "name": "mine", "priority": 0}))

    client.post(url, data)

    batch.refresh_from_db()
    changed = bool(batch.cancelled_at) or batch.name == "mine" or not pending_queries().exists()
    assert changed == ('value="cancel"' in report) == ('value="save"' in form) == (verb == "change")


def test_libraries_pages_are_hidden_and_errors_are_plain(admin_client):
    for url in ("/admin/django_q/schedule/", "/admin/axes/accessattempt/", "/<script>"):
        answer = admin_client.get(url)
        assert "no such page" in answer.text
        assert "<script" not in answer.text


def test_the_deployment_check_is_clean_with_https(product):
    product.run("check", "--deploy", "--fail-level=WARNING", HTTPS="on", ALLOWED_HOSTS="parts.example")
