import pytest

from avito_parser.common.tables.report import BadValue
from avito_parser.proxies.addresses import Address, parse_address


@pytest.mark.parametrize("password", ["12345", "a:b", "a@b", "a;b,c", "#a", "100%", "a%ab", "a%10", "p@s.s:12"])
@pytest.mark.parametrize("form", ["10.0.0.1:80:j.doe:{}", "j.doe:{}@10.0.0.1:80", "http://j.doe:{}@10.0.0.1:80/"])
def test_a_password_survives_every_form(form, password):
    assert parse_address(form.format(password)) == Address("http", "10.0.0.1", 80, "j.doe", password)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Direct", Address("direct")),
        ("socks5h://[::1]:1080", Address("socks5", "[::1]", 1080)),
        ("https://bob:a%40b@Gate.example:443", Address("https", "gate.example", 443, "bob", "a@b")),
        ("http://10.0.0.1:80:bob:a@%40", Address("http", "10.0.0.1", 80, "bob", "a@%40")),
        ("j.doe:1234:10.0.0.1:80", Address("http", "10.0.0.1", 80, "j.doe", "1234")),
    ],
)
def test_other_spellings_are_understood(text, address):
    assert parse_address(text) == address


@pytest.mark.parametrize("place", ["10.0.0.1", "10.0.0.1:70000", "10.0.0.300:80", "ftp://h:21", "socks5://h:1080"])
def test_a_refusal_does_not_repeat_the_password(place):
    with pytest.raises(BadValue) as refusal:
        parse_address(f"{place}:bob:hunter")
    assert "hunter" not in str(refusal.value)
