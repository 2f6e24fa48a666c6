import base64
import socket
import threading
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from avito_parser.proxies.checking import check_proxies
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.proxy import ProxyFault


@pytest.fixture(autouse=True)
def local_site(db, sandbox, settings):
    settings.AVITO_BASE_URL, settings.PAGE_TIMEOUT = sandbox.site.url, timedelta(seconds=2)


def test_each_fault_is_named_and_nothing_is_blocked(sandbox, admin_client):
    good, hanging, rude, forbidding = sandbox.proxies[:4]
    hanging.fault, rude.fault, forbidding.fault = ProxyFault.HANG, ProxyFault.HANG_UP, ProxyFault.FORBIDDEN
    lines = [good.line, hanging.line, rude.line, forbidding.line, f"{good.line}x", "direct"]
    import_proxies("\n".join(lines).encode())
    ids = list(Proxy.objects.values_list("pk", flat=True))
    action = {"action": "check_chosen", "_selected_action": ids}
    page = admin_client.post(reverse("admin:proxies_proxy_changelist"), action, follow=True).text
    results = Proxy.objects.usable().order_by("id").values_list("check_result", flat=True)
    for result, expected in zip(results, ["ok", "no answer", "hung up", "403", "407", ""], strict=True):
        assert expected in result.english
    assert "Proxies tried: 5. Working: 1." in page
    assert good.password not in page
    assert good.bytes_received == 0


@pytest.mark.parametrize(
    ("scheme", "replies", "expected"),
    [
        ("socks5", [b"\x05\x00", b"\x05\x00\x00\x01" + bytes(6)], "ok"),
        ("socks5", [b"\x05\x00", b"\x05\x05\x00\x01" + bytes(6)], "(SOCKS 5)"),
        ("socks5", [b"\x05\x02"], "password"),
        ("socks5", [b""], "hung up"),
        ("socks5", [b"HTTP/1.1 400 Bad\r\n\r\n"], "this kind"),
        ("socks5", [b"\x05\xff"], "password"),
        ("socks4", [b"\x00\x5a" + bytes(6)], "ok"),
        ("socks4", [b"\x00\x5b" + bytes(6)], "(SOCKS 91)"),
        ("socks4", [b""], "hung up"),
        ("socks4", [b"HTTP/1.1 400 Bad\r\n\r\n"], "this kind"),
        ("https", [b"HTTP/1.1 400 Bad\r\n\r\n"], "TLS"),
        ("https", [b""], "hung up"),
        ("http", [b"SSH-2.0\r\n"], "this kind"),
        ("http", [b"password 12345678\r\n"], "this kind"),
        ("http", [b""], "hung up"),
        ("http", [b"HTTP/1.0 204 Fine\r\n\r\n"], "ok"),
        ("http", [b"HTTP/1.1 407 Who\r\n\r\n"], "wants a password (407)"),
        ("http", [b"HTTP/1.1 502\r\n\r\n"], "no tunnel to the site (502)"),
    ],
)
def test_other_kinds(scheme, replies, expected):
    def answer():
        with server.accept()[0] as client:
            for reply in replies:
                client.recv(4096)
                client.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, daemon=True).start()
        import_proxies(f"{scheme}://127.0.0.1:{server.getsockname()[1]}".encode())
        assert expected in check_proxies(Proxy.objects.all())[0].check_result.english


def test_any_password_is_sent_in_utf_8_and_never_repeated():
    def answer():
        with server.accept()[0] as client:
            requests.append(client.recv(4096))
            client.sendall("HTTP/1.1 407 not пароль\r\n\r\n".encode())

    requests = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, daemon=True).start()
        import_proxies(f"127.0.0.1:{server.getsockname()[1]}".encode())
        Proxy.objects.update(username="zone:ru", password="пароль")
        assert check_proxies(Proxy.objects.all())[0].check_result.english == "it refuses the password (407)"
    assert base64.b64encode("zone:ru:пароль".encode()) in requests[0]


def test_a_socks_proxy_that_is_silent_gone_or_unknown(monkeypatch):
    def result():
        return check_proxies(Proxy.objects.all())[0].check_result.english

    with socket.create_server(("127.0.0.1", 0)) as server:
        import_proxies(f"socks5://127.0.0.1:{server.getsockname()[1]}".encode())
        assert result() == "no answer within 2 s"
    assert result() == "it cannot be connected to"
    Proxy.objects.update(host="proxy.invalid")
    monkeypatch.setattr(socket, "getaddrinfo", Mock(side_effect=socket.gaierror))
    assert result() == "the host name is not found"


def test_the_command_says_what_it_skipped_and_why(sandbox, capsys):
    import_proxies("\n".join([sandbox.proxies[0].line, "127.0.0.1:9", "direct"]).encode())
    Proxy.objects.filter(port=9).update(blocked_at=timezone.now())
    Proxy.objects.update(last_good_at=timezone.now())
    call_command("check_proxies")
    reasons = [line.split("\tskipped: ")[1] for line in capsys.readouterr().out.splitlines()[:3]]
    for reason, expected in zip(reasons, ["--all", "blocked", "own connection"], strict=True):
        assert expected in reason
    call_command("check_proxies", "--all")
    assert "\tok\n" in capsys.readouterr().out
