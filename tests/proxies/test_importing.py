import pytest
from django.utils import timezone

from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy

pytestmark = pytest.mark.django_db


def passwords():
    return list(Proxy.objects.order_by("pk").values_list("password", flat=True))


@pytest.mark.parametrize(
    "text",
    [
        "# proxy list\n10.0.0.1:80:bob:pass  # paid",
        "10.0.0.1:80:bob:pass;;",
        "10.0.0.1:80:bob:pass,",
        '"10.0.0.1:80:bob:pass"',
        "10.0.0.1 80 bob pass",
        "10.0.0.1\t80\tbob\tpass",
        "10.0.0.1;80;proxy;pass",
        "proxy.example.com;80;user;pass",
        "proxy.example.com:80:user:pass",
        "Пароль;Логин;IP;Порт\npass;bob;10.0.0.1;80",
        "proxy,login,password\n10.0.0.1:80,bob,pass",
        "host,port,user,password\n10.0.0.1,80.0,bob,pass",
    ],
)
def test_a_proxy_is_read_from_a_list_or_a_table(text):
    assert import_proxies(text.encode()).count("refused") == 0
    assert list(Proxy.objects.values_list("port", "password")) == [(80, "pass")]


@pytest.mark.parametrize("password", ["a:b", "a@b", "a;b", "a,b", "a#b", "a%41", "a;", 'a"b'])
def test_a_password_may_hold_any_mark(password):
    import_proxies(f"10.0.0.1:80:bob:{password}\n10.0.0.2:80:bob:plain".encode())
    assert passwords() == [password, "plain"]


def test_a_separator_that_ends_every_line_is_not_part_of_the_password():
    import_proxies(b"10.0.0.1:80:bob:a;b;\n10.0.0.2:80:bob:c;")
    assert passwords() == ["a;b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        "10.0.0.1:80:bob:hunter\n" * 2,
        "bob:hunter\n10.0.0.1:99999:bob:hunter",
        "socks5://10.0.0.1:80;bob;hunter",
        "10.0.0.1:80:bob:hunter;RU",
        "bob:hunter@10.0.0.1:80\nhost,port,user,pass\n10.0.0.2,80,bob,hunter,2\nhunter,x,,",
    ],
)
def test_doubtful_lines_are_noted_without_their_passwords(text):
    notes = import_proxies(text.encode()).notes
    assert notes
    assert "hunter" not in repr(notes)


def test_replacing_keeps_a_blocked_proxy_blocked():
    import_proxies(b"10.0.0.1:80:bob:blocked\n10.0.0.1:80:bob:old")
    Proxy.objects.filter(password="blocked").update(blocked_at=timezone.now())
    import_proxies(b"10.0.0.1:80:bob:new", replace=True)
    assert import_proxies(b"10.0.0.1:80:bob:blocked").added == 0
    assert passwords() == ["blocked", "new"]
    assert Proxy.objects.usable().get().password == "new"


def test_a_file_with_no_proxy_replaces_nothing():
    import_proxies(b"direct")
    import_proxies(b"nonsense", replace=True)
    assert Proxy.objects.get().is_direct
