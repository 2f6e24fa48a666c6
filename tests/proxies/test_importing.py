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


LINK = "https://seller.example/change?key=hunter"
ODD_LINK = "https://me:pw@seller.example:81/a;b,c?key=hunter%2F&to=x@y:80;z=1,2#top"
LINE = "10.0.0.1:80:bob:pass"


def only_proxy():
    return Proxy.objects.values_list("scheme", "host", "port", "username", "password", "change_link").get()


@pytest.mark.parametrize("link", [LINK, ODD_LINK, "http://10.0.0.9:81/?key=hunter"])
@pytest.mark.parametrize(
    "text",
    [
        *(f"{LINE}{mark}LINK" for mark in [*"|;:, \t", " | ", "; "]),
        *(f"{proxy}[LINK]" for proxy in [LINE, "http://bob:pass@10.0.0.1:80", "bob:pass@10.0.0.1:80 ", f"{LINE}:http"]),
        *(f"{LINE}{rest}" for rest in ["[LINK]{Москва, МТС}", "{Москва}[LINK]", " LINK paid up", "|LINK|RU", ";LINK;"]),
        f"{LINE};LINK;Россия;31.12.2026",
        f'"{LINE}","LINK"',
        f"LINK\t{LINE}",
        f"LINK;{LINE}",
        "http://bob:pass@10.0.0.1:80:LINK",
        "10.0.0.1;80;bob;pass;LINK",
        "10.0.0.1 80 bob pass LINK",
        f"Прокси;Ссылка для смены IP\n{LINE};LINK",
        f"URL;Адрес\nLINK;{LINE}",
        f"proxy,type\n{LINE}[LINK],mobile",
        "url,IP прокси,port,login,password\nLINK,10.0.0.1,80,bob,pass",
        "Адрес сервера;Порт;Адрес;Логин;Пароль\n10.0.0.1;80;LINK;bob;pass",
        "host,port,login,password,\n10.0.0.1,80,bob,pass,LINK",
        "host,port,login,password\n10.0.0.1,80,bob,pass,LINK",
        "host,port,login,password\n10.0.0.1,80,bob,pass[LINK]",
        "host,port,login,password,change_url" + "\n10.0.0.1,80,bob,pass,LINK" * 3,
    ],
)
def test_a_link_is_told_from_its_proxy_and_never_repeated(text, link):
    report = import_proxies(text.replace("LINK", link).encode())
    assert only_proxy() == ("http", "10.0.0.1", 80, "bob", "pass", link)
    assert "hunter" not in repr(report)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{LINE}{rest}" for rest in ["{Москва}", "{a b}", "{RU}", " (paid)", ":http", "|HTTP(S)", ";RU;2026-12-31"]),
        *(f"{scheme}{LINE}" for scheme in ["http:", "HTTP ", "HTTP/SOCKS5;", "http(s)://"]),
        f"{LINE}\tGermany\tpaid",
        f"{LINE} Germany",
        f"{LINE}:RU:31.12.2026",
        f"{LINE};Germany;2026-12-31",
        f"{LINE};10.0.0.1:81:bob:pass",
        "1;10.0.0.1;80;bob;pass;Germany",
        "10.0.0.1;80;HTTP;bob;pass",
        "bob;pass;10.0.0.1;80",
        "Прокси;Логин:Пароль\n10.0.0.1:80;bob:pass",
        "IP:Port;Login/Password;Страна;Дата окончания\n10.0.0.1:80;bob:pass;RU;31.12.2026",
        "host,port,login,password,protocol\n10.0.0.1,80,bob,pass,HTTP(S)",
        "Внешний IP;IP;Порт;Логин;Пароль;Тип\n10.9.9.9;10.0.0.1;80;bob;pass;IPv4",
        "Proxy type,Proxy port,Proxy host,Proxy user,Proxy password\nSOCKS5/HTTP,80,10.0.0.1,bob,pass",
        *(
            f"ip,{socks},{http},login,password\n10.0.0.1,81,80,bob,pass"
            for socks, http in [
                ("port_socks5", "port_http"),
                ("Порт SOCKS5", "Порт HTTP(S)"),
                ("SOCKS5", "HTTP(S)"),
                ("socksPort", "httpsPort"),
                ("SOCKS port", "Port"),
            ]
        ),
    ],
)
def test_nothing_beside_a_proxy_joins_its_password(text):
    import_proxies(text.encode())
    assert only_proxy() == ("http", "10.0.0.1", 80, "bob", "pass", "")


@pytest.mark.parametrize(
    "text",
    [
        "ip;port;type\n10.0.0.1;80;socks5",
        "ip;Порт HTTP;Порт SOCKS\n10.0.0.1;;80",
        "socks5:10.0.0.1:80",
        "10.0.0.1:80:SOCKS5",
        f"10.0.0.1:80|{LINK}|socks5",
    ],
)
def test_a_socks_proxy_is_known_as_one(text):
    import_proxies(text.encode())
    assert only_proxy()[:4] == ("socks5", "10.0.0.1", 80, "")


@pytest.mark.parametrize("password", ["http", "a[1]", "{a}", "a{b", "a|b", "a/b?c", "a://b", "12/ab", "пароль"])
@pytest.mark.parametrize("form", ["10.0.0.1:80:bob:{}", "http://bob:{}@10.0.0.1:80", f"10.0.0.1:80:bob:{{}} {LINK}"])
def test_a_password_that_resembles_something_else_is_kept(form, password):
    import_proxies(form.format(password).encode())
    assert passwords() == [password]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{LINE}{rest}" for rest in ["|ftp://seller.example/hunter", "[seller.example/hunter]", f"[{LINK}", LINK]),
        f"{LINE} http://seller.example:99999/hunter",
        f"{LINE} http://bob:hunter@10.0.0.2:80",
        f"direct {LINK}",
        LINK,
        f"proxy;link\n{LINE};seller.example/hunter",
        f"proxy;url\n{LINE};ftp://seller.example/hunter",
        "10.0.0.1;80;81;bob;hunter",
    ],
)
def test_what_is_not_understood_is_refused_by_its_line(text):
    report = import_proxies(text.encode())
    assert (report.added, report.count("refused")) == (0, 1)
    assert "hunter" not in repr(report)


def test_a_known_proxy_takes_a_new_link_and_keeps_it():
    import_proxies(LINE.encode())
    Proxy.objects.update(blocked_at=timezone.now())
    for link in (LINK, ODD_LINK):
        assert "stays so; its change-IP link is updated" in str(import_proxies(f"{LINE} {link}".encode()).notes[0])
    assert "updated" not in str(import_proxies(LINE.encode()).notes[0])
    assert Proxy.objects.exclude(blocked_at=None).get().change_link == ODD_LINK


@pytest.mark.parametrize("port", ["8 000", "8,000", "8.000", "8000,00"])
def test_a_port_survives_a_spreadsheet(port):
    import_proxies(f"host;port\n10.0.0.1;{port}".encode())
    assert Proxy.objects.get().port == 8000


@pytest.mark.parametrize("tail", [":paid", "{cut short", "[cut", ";paid"])
def test_nothing_joins_a_password_without_a_word(tail):
    report = import_proxies(f"10.0.0.1:80:bob:pass{tail}\nbob:pass:x{{@10.0.0.2:80".encode())
    assert report.count("warning") + report.count("refused") == 1
