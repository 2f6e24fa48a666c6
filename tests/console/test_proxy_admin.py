import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse
from django.utils import timezone

from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.shops.models import ShopRest

LIST = "admin:proxies_proxy_changelist"
CHECK = "admin:proxies_proxy_check"
LINK = "http://127.0.0.1:9/change?key=hunter"
WARNING = "the site may refuse it again"


@pytest.fixture
def blocked(db):
    import_proxies(f"127.0.0.1:9:bob:pass[{LINK}]".encode())
    Proxy.objects.update(blocked_at=timezone.now())
    proxy = Proxy.objects.get()
    ShopRest.objects.create(shop="shop", proxy=proxy, until=timezone.now(), refusals=1)
    return proxy


def staff(client, django_user_model, *permissions):
    user = django_user_model.objects.create(username="clerk", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
    client.force_login(user)
    return client


def deletion(proxy, in_bulk):
    if in_bulk:
        return reverse(LIST), {"action": "delete_selected", "_selected_action": [proxy.pk]}
    return reverse("admin:proxies_proxy_delete", args=[proxy.pk]), {}


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_blocked_proxy_is_deleted_after_a_warning(client, django_user_model, blocked, in_bulk):
    staff(client, django_user_model, "view_proxy", "delete_proxy")
    url, form = deletion(blocked, in_bulk)
    assert WARNING in client.post(url, form).text
    client.post(url, {**form, "post": "yes"})
    assert not ShopRest.objects.exists()
    assert import_proxies(b"127.0.0.1:9:bob:pass").added == 1


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_usable_proxy_needs_no_warning(admin_client, blocked, in_bulk):
    Proxy.objects.update(blocked_at=None)
    assert WARNING not in admin_client.post(*deletion(blocked, in_bulk)).text


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_viewer_cannot_delete(client, django_user_model, blocked, in_bulk):
    url, form = deletion(blocked, in_bulk)
    staff(client, django_user_model, "view_proxy").post(url, {**form, "post": "yes"})
    assert Proxy.objects.exists()


def test_no_page_shows_a_link_even_one_stored_in_the_password(admin_client, blocked):
    Proxy.objects.update(password=f"pass|{LINK}")
    pages = [reverse(f"admin:proxies_proxy_{name}", args=[blocked.pk]) for name in ("change", "delete", "history")]
    for url in [reverse(LIST), *pages]:
        response = admin_client.get(url)
        assert response.status_code == 200
        assert "hunter" not in response.text


def test_the_check_names_what_it_skipped(admin_client, blocked):
    page = admin_client.post(reverse(LIST), {"action": "check_chosen", "_selected_action": [blocked.pk]}, follow=True)
    assert f"Skipped 1 (it is blocked): {blocked}" in page.text


def test_one_button_checks_the_pool(admin_client, sandbox, settings):
    settings.AVITO_BASE_URL = sandbox.site.url
    line = sandbox.proxies[0].line
    import_proxies(f"{line}\n{line}x\ndirect".encode())
    assert reverse(CHECK) in admin_client.get(reverse(LIST)).text
    assert admin_client.get(reverse(CHECK)).status_code == 405
    page = admin_client.post(reverse(CHECK), follow=True).text
    assert "Proxies tried: 2. Working: 1." in page
    assert "it refuses the password (407)" in page


def test_a_viewer_cannot_check(client, django_user_model, blocked):
    staff(client, django_user_model, "view_proxy")
    assert reverse(CHECK) not in client.get(reverse(LIST)).text
    assert client.post(reverse(CHECK)).status_code == 403
