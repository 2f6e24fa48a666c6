"""Finding a mobile proxy's change-IP link in a line. No error repeats the link, which is a secret."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue

# Unlike a proxy's URL, it goes on after its host.
LINK = re.compile(
    r"https?://(?:[^\s/@]{1,255}@)?(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?[/?](?![^\s/?]*@[\w.-]+:\d)[^\s;,|:\[{\"]\S*",
    re.IGNORECASE,
)
# What sellers put in the columns after a proxy: a date, a country, or Russian words.
EXTRA = (
    r"(?:\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4})(?:[ T]\d\d?:[\d:]{2,5})?|[А-ЯЁа-яё][А-ЯЁа-яё .-]{2,40}"
    r"|RUS?|ru|UA|BY|KZ|USA?|DE|NL|FR|GB|UK|PL|Russia|Moscow"
)
_URL_START = re.compile(r"https?://|(?<=[\[|;:,\s])[a-z][a-z0-9]{2,9}://", re.IGNORECASE)
_HOST = re.compile(r"\d\.\d+\.\d+\.\d|[a-z]\.[a-z]{2,63}[:;,|\s]\d|[a-z]:\d{2,5}\b", re.IGNORECASE)
_JOINT = re.compile(r"""(?:\s*[|;:,]\s*|\s+)?[\[({<"]\s*$|\s*[|;:,]\s*$|\s+$""")
_CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">", '"': '"'}
_BODY = re.compile(r"""(?:[^\s\[\]{}<>|"]|\[[!-Z_a-z]*\])+""")
_BEFORE_A_PROXY = re.compile(r"[;,](?=\w+://|[\w-]+\.[\w.-]+[:;,]\d|[^\s;,:]+:[^\s@]*@[\w.-]+:\d)")
_LONGEST = 2000


@dataclass(frozen=True, repr=False)
class Cut:
    """A line, cut at its link."""

    proxy: str
    link: str = ""
    remark: str = ""
    # The link holds the mark that parts it from the proxy, so it may have taken in the next column.
    doubtful: bool = False


def cut_at_link(line: str) -> Cut:
    start = _link_start(line)
    if start is None:
        return Cut(line)
    before, after = line[:start], line[start:]
    if not before:
        link = _BEFORE_A_PROXY.split(_body(after), maxsplit=1)[0]
        return Cut(after[len(link) :].lstrip(";,| \t"), checked_link(link))
    joint = _JOINT.search(before, max(0, start - 100))
    if not joint:
        raise BadValue(_("put a space between the proxy and its change-IP link"))
    mark = joint[0].strip()[-1:]
    link = _ended(after, mark)
    doubtful = mark in (";", ",") and mark in link
    return Cut(before[: joint.start()], checked_link(link), after[len(link) :], doubtful=doubtful)


def checked_link(link: str) -> str:
    if not _is_link(link):
        raise bad_link()
    return link


def bad_link() -> BadValue:
    return BadValue(_("its change-IP link must be a whole address that begins with http:// or https://"))


def _is_link(link: str) -> bool:
    try:
        url = urlsplit(link)
        is_a_proxy = url.port is not None and not url.query and url.path in (("", "/") if url.username else ("",))
    except ValueError:
        return False
    is_whole = url.scheme in ("http", "https") and re.fullmatch(r"[\w:-]+(?:\.[\w-]+)*\.?", url.hostname or "")
    return bool(is_whole) and not is_a_proxy and link.isprintable() and " " not in link and len(link) <= _LONGEST


def _link_start(line: str) -> int | None:
    """The first URL is the proxy's own, unless a host stands before it or it has a path."""
    starts = [url.start() for url in _URL_START.finditer(line)]
    if starts and not _HOST.search(line, 0, starts[0]) and not LINK.match(line, starts[0]):
        del starts[0]
    return starts[0] if starts else None


def _body(text: str) -> str:
    return body[0] if (body := _BODY.match(text)) else ""


def _ended(text: str, mark: str) -> str:
    """The link that the text begins with. `mark` stood just before it."""
    body = _body(text)
    if closer := _CLOSERS.get(mark):
        link = body.partition(closer)[0] if closer == ")" else body
        if not text[len(link) :].lstrip().startswith(closer):
            raise bad_link()
        return link
    next_column = rf"|{mark}(?:{EXTRA}|(?i:https?|socks[45]))(?:{mark}|$)" if mark in (";", ",") else ""
    return re.split(rf"[;,:(][^\x00-\x7f]{next_column}", body, maxsplit=1)[0].rstrip(";,")
