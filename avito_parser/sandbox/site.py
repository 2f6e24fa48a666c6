"""The stand-in for Avito."""

import re
import secrets
import ssl
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from enum import Enum, auto
from urllib.parse import parse_qs, urlsplit

from avito_parser.common.part_numbers import normalize_number
from avito_parser.sandbox import ballast, markup, walls
from avito_parser.sandbox.market import Ad, Market
from avito_parser.sandbox.markup import document
from avito_parser.sandbox.pictures import picture
from avito_parser.sandbox.server import Handler, LocalServer, Script


class Behaviour(Enum):
    """What a test can make the site do in place of serving an ordinary page."""

    # Good pages in unusual shapes.
    STREAMED_AFTER_HTML = auto()
    RESULTS_AFTER_LIST = auto()
    SKELETON = auto()
    SCRIPT_REDIRECT = auto()
    REPEATS_FIRST_PAGE = auto()
    CARD_ONLY_IN_JSON = auto()
    CARD_WITHOUT_VIEWS = auto()
    CONDITION_ONLY_IN_JSON = auto()
    DATES_ONLY_IN_JSON = auto()
    # Listings that are gone.
    CLOSED = auto()
    GONE = auto()
    # Walls that a browser with a pass does not meet.
    BROWSER_CHECK = auto()
    BROWSER_CHECK_AS_302 = auto()
    PROOF_OF_WORK = auto()
    SLOW_PROOF_OF_WORK = auto()
    SECURITY_CHECK = auto()
    LOADING_STUB = auto()
    CAPTCHA = auto()
    HCAPTCHA = auto()
    CAPTCHA_RELOADING_TWICE = auto()
    # The form that follows the first of its two reloads.
    CAPTCHA_SOLVED = auto()
    # The check, a proof of work and the captcha that reloads twice. It takes several requests, so script it `always`.
    CHAIN_OF_WALLS = auto()
    # Walls for everybody.
    IP_NOTICE = auto()
    RETRY_AFTER = auto()
    FORBIDDEN = auto()
    FORBIDDEN_WITHOUT_BODY = auto()
    # The session's cookie is refused from then on, and a browser without it is served.
    SPENDS_SESSION = auto()
    SPENDS_SESSION_WITH_NOTICE = auto()
    # Faults.
    SERVER_ERROR = auto()
    SERVER_ERROR_WITHOUT_BODY = auto()
    CUT = auto()
    CUT_WITHOUT_LENGTH = auto()
    HANG = auto()
    ENDLESS_SCRIPT = auto()
    REDESIGN = auto()
    ANOTHER_CARD = auto()
    BARE_404 = auto()
    NO_SUCH_PAGE = auto()
    IGNORES_QUERY = auto()
    FINDS_NOTHING = auto()


RETRY_AFTER_SECONDS = 5
# The status and the page of each behaviour that does not depend on what was asked for.
_FIXED_REPLIES: dict[Behaviour | None, tuple[int, str]] = {
    Behaviour.GONE: (410, ""),
    Behaviour.BARE_404: (404, document("<h1>404 Not Found</h1>")),
    Behaviour.PROOF_OF_WORK: (439, walls.PROOF_OF_WORK),
    Behaviour.CAPTCHA: (429, walls.CAPTCHA),
    Behaviour.HCAPTCHA: (429, walls.HCAPTCHA),
    Behaviour.CAPTCHA_RELOADING_TWICE: (429, walls.CAPTCHA_RELOADING_TWICE),
    Behaviour.CAPTCHA_SOLVED: (429, walls.CAPTCHA_SOLVED),
    Behaviour.BROWSER_CHECK: (429, walls.BROWSER_CHECK),
    Behaviour.BROWSER_CHECK_AS_302: (302, walls.BROWSER_CHECK),
    Behaviour.CHAIN_OF_WALLS: (439, walls.proof_of_work(0.7, "worked")),
    Behaviour.NO_SUCH_PAGE: (404, markup.NO_SUCH_PAGE),
    Behaviour.IP_NOTICE: (429, walls.IP_NOTICE),
    Behaviour.RETRY_AFTER: (429, walls.IP_NOTICE),
    Behaviour.FORBIDDEN: (403, walls.IP_NOTICE),
    Behaviour.FORBIDDEN_WITHOUT_BODY: (403, ""),
    Behaviour.SERVER_ERROR: (503, document("<h1>Сервис недоступен</h1>")),
    Behaviour.SERVER_ERROR_WITHOUT_BODY: (502, ""),
    Behaviour.SCRIPT_REDIRECT: (200, document("<script>location.replace(location.href)</script>")),
    Behaviour.ENDLESS_SCRIPT: (200, document("<script>for (;;);</script>")),
}
_CHECKS = (Behaviour.BROWSER_CHECK, Behaviour.BROWSER_CHECK_AS_302)
_PROOFS = (Behaviour.PROOF_OF_WORK, Behaviour.SLOW_PROOF_OF_WORK, Behaviour.SECURITY_CHECK)
_CAPTCHAS = (Behaviour.CAPTCHA, Behaviour.HCAPTCHA, Behaviour.CAPTCHA_RELOADING_TWICE, Behaviour.CAPTCHA_SOLVED)
PASSABLE_WALLS = (*_CHECKS, *_PROOFS, Behaviour.LOADING_STUB, *_CAPTCHAS, Behaviour.CHAIN_OF_WALLS)
# What a session meets once a behaviour has spent it.
_SPENDING: dict[Behaviour | None, Behaviour] = {
    Behaviour.SPENDS_SESSION: Behaviour.FORBIDDEN,
    Behaviour.SPENDS_SESSION_WITH_NOTICE: Behaviour.IP_NOTICE,
}
_UNRELATED = [Ad(8_000_000_000 + index, f"Коврики в салон, модель {index}", 1500) for index in range(500)]
_FALSE_RESULTS: dict[Behaviour | None, list[Ad]] = {Behaviour.IGNORES_QUERY: _UNRELATED, Behaviour.FINDS_NOTHING: []}
_CACHED = {"Cache-Control": "max-age=86400"}


@dataclass(frozen=True)
class Hit:
    """One request for a page: (normalised number, page) for a search, the id for a card."""

    key: Hashable
    source: str
    behaviour: Behaviour | None
    at: float


def _session_of(request: Handler) -> str:
    return "".join(_cookie_values(request, "session"))


def _cookie_values(request: Handler, name: str) -> list[str]:
    return re.findall(rf"\b{name}=(\w+)", request.headers.get("Cookie", ""))


def _send_cut(request: Handler, status: int, html: str, with_length: bool) -> None:
    """Send two thirds of a page, and close the connection."""
    body = html.encode()
    headers = {"Connection": "close"}
    if with_length:
        headers["Content-Length"] = str(len(body))
    request.begin(status, headers)
    request.wfile.write(body[: len(body) * 2 // 3])


class Site(LocalServer):
    """A server of the market's searches and cards. Tests steer it, and see what it met, through its attributes."""

    def __init__(self, market: Market, tls: ssl.SSLContext | None = None) -> None:
        self.market = market
        # Keyed as a Hit is, or by a proxy's source address.
        self.script = Script[Behaviour]()
        self.saved_pages: dict[Hashable, str] = {}
        # The (source address, token) of each cookie that was given for passing a wall.
        self.passes: set[tuple[str, str]] = set()
        self.hits: list[Hit] = []
        # Scripted behaviours that took effect.
        self.faults_met = Counter[Behaviour | None]()
        self.assets: list[str] = []
        self.photo_sources: set[str] = set()
        self.on_request: Callable[[Hashable], object] = lambda key: None
        self.delay = 0.0
        self.real_sized = False
        self.gives_sessions = False
        self.pages_per_address: int | None = None
        self.renamed_markers: set[str] = set()
        self.slow_proof_seconds = 25.0
        # How many times the browser check's image is asked for before it gives its cookie.
        self.check_rounds = 1
        self._check_images = Counter[str]()
        self._spent_sessions: dict[str, Behaviour] = {}
        self._pages_served = Counter[str]()
        super().__init__(tls)

    def answer(self, request: Handler) -> None:
        url = urlsplit(request.path)
        query = parse_qs(url.query)
        if url.path == "/pass":
            self._give_pass(request, url.query or "pass")
        elif url.path == walls.CHECK_IMAGE_PATH:
            self._serve_check_image(request)
        elif "q" in query:
            number = normalize_number(query["q"][0])
            page = query.get("p", ["1"])[0]
            self._serve(request, (number, int(page)))
        elif short_link := re.fullmatch(r"/(\d+)", url.path):
            location = f"/moskva/zapchasti/detal_{short_link[1]}"
            request.reply(301, headers={"Location": location, "Cache-Control": "no-store"})
        elif card := re.fullmatch(r"/moskva/zapchasti/detal_(\d+)", url.path):
            self._serve(request, int(card[1]))
        else:
            self._serve_asset(request, url.path)

    def _give_pass(self, request: Handler, cookie: str) -> None:
        token = secrets.token_hex(8)
        self.passes.add((request.client_address[0], token))
        request.reply(200, headers={"Set-Cookie": f"{cookie}={token}; Path=/; HttpOnly"})

    def _passes_in(self, request: Handler, cookie: str) -> set[tuple[str, str]]:
        """The passes in a request's cookie that were given to the address that it comes from."""
        source = request.client_address[0]
        shown = {(source, token) for token in _cookie_values(request, cookie)}
        return shown & self.passes

    def _serve_check_image(self, request: Handler) -> None:
        source = request.client_address[0]
        self._check_images[source] += 1
        if self._check_images[source] % self.check_rounds:
            request.reply(204)
        else:
            self._give_pass(request, "checked")

    def _serve_asset(self, request: Handler, path: str) -> None:
        self.assets.append(path)
        if path.endswith(".svg"):
            request.reply(200, walls.PICTURE, {"Content-Type": "image/svg+xml", **_CACHED})
        elif photo := re.fullmatch(r"/photos/\d+-(clean|worn|catalogue)\.png", path):
            self.photo_sources.add(request.client_address[0])
            data = picture(photo[1])
            request.begin(200, {"Content-Type": "image/png", "Content-Length": str(len(data))})
            request.wfile.write(data)
        elif path == walls.CHECK_SCRIPT_PATH:
            request.reply(200, walls.CHECK_SCRIPT, {"Content-Type": "text/javascript"})
        elif path in ballast.SCRIPTS:
            request.reply(200, ballast.script(path), {"Content-Type": "text/javascript", **_CACHED})
        else:
            status = 200 if path.endswith(".js") else 404
            request.reply(status, "//", {"Content-Type": "text/javascript", **_CACHED})

    def _serve(self, request: Handler, key: tuple[str, int] | int) -> None:
        """Answer a request for a search page or a card, and record it as a Hit."""
        self.on_request(key)
        scripted = self._scripted(request, key)
        refusal = self._refusal(request, scripted)
        # A behaviour takes effect unless a refusal other than its own comes in its place.
        if scripted and refusal == _SPENDING.get(scripted):
            self.faults_met[scripted] += 1
        behaviour = refusal or scripted
        self.hits.append(Hit(key, request.client_address[0], behaviour, time.monotonic()))
        time.sleep(self.delay)
        status, html = _FIXED_REPLIES.get(behaviour) or self._page(request.path, key, behaviour)
        if behaviour is Behaviour.HANG:
            self.hang(request)
        elif behaviour in (Behaviour.CUT, Behaviour.CUT_WITHOUT_LENGTH):
            _send_cut(request, status, html, with_length=behaviour is Behaviour.CUT)
        else:
            request.reply(status, html, self._headers(request, status, behaviour))

    def _headers(self, request: Handler, status: int, behaviour: Behaviour | None) -> dict[str, str]:
        headers = {"Cache-Control": "no-store"}
        if behaviour is Behaviour.RETRY_AFTER:
            headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
        if self.gives_sessions and status == 200 and not _session_of(request):
            headers["Set-Cookie"] = f"session={secrets.token_hex(8)}; Path=/; HttpOnly"
        if behaviour in _CHECKS:
            headers["Server"] = "QRATOR"
        return headers

    def _scripted(self, request: Handler, key: Hashable) -> Behaviour | None:
        """What is scripted, less the walls that this browser has passed."""
        if solved := self._passes_in(request, "solved"):
            self.passes -= solved
            return Behaviour.CAPTCHA_SOLVED
        behaviour = self.script.take(request.client_address[0], key)
        if behaviour in PASSABLE_WALLS and self._passes_in(request, "pass"):
            return None
        checked = self._passes_in(request, "checked")
        if behaviour is Behaviour.CHAIN_OF_WALLS and not checked:
            return Behaviour.BROWSER_CHECK
        if behaviour is Behaviour.CHAIN_OF_WALLS and self._passes_in(request, "worked"):
            return Behaviour.CAPTCHA_RELOADING_TWICE
        if behaviour in _CHECKS and checked:
            return None
        return behaviour

    def _refusal(self, request: Handler, behaviour: Behaviour | None) -> Behaviour | None:
        """The wall for a session that is spent, or for an address that has had its pages."""
        session = _session_of(request)
        if behaviour in _SPENDING and session:
            self._spent_sessions[session] = _SPENDING[behaviour]
        if session in self._spent_sessions:
            return self._spent_sessions[session]
        source = request.client_address[0]
        self._pages_served[source] += 1
        if self.pages_per_address and self._pages_served[source] > self.pages_per_address:
            return Behaviour.FORBIDDEN
        return None

    def _page(self, path: str, key: tuple[str, int] | int, behaviour: Behaviour | None) -> tuple[int, str]:
        if behaviour is Behaviour.SLOW_PROOF_OF_WORK:
            return 439, walls.proof_of_work(self.slow_proof_seconds)
        if behaviour is Behaviour.SECURITY_CHECK:
            return 439, walls.security_check(self.slow_proof_seconds)
        if behaviour is Behaviour.LOADING_STUB:
            return 200, walls.loading_stub(self.slow_proof_seconds)
        if key in self.saved_pages:
            return 200, self.saved_pages[key]
        if isinstance(key, int):
            body = self._card(key, behaviour)
            real_size = ballast.CARD_BYTES
        else:
            body = self._search(path, key[1], behaviour)
            real_size = ballast.SEARCH_BYTES
        if body is None:
            return 404, markup.NOT_FOUND
        html = self._document(body, behaviour)
        if self.real_sized:
            html = ballast.weigh_down(html, real_size)
        return 200, html

    def _document(self, body: str, behaviour: Behaviour | None) -> str:
        """The whole page around a body, with its markers renamed where a test asks for that."""
        if behaviour is Behaviour.REDESIGN:
            body = body.replace("data-marker", "data-role")
        for name in self.renamed_markers:
            body = body.replace(f'data-marker="{name}"', f'data-marker="{name}-v2"')
        if behaviour is Behaviour.SKELETON:
            return markup.skeleton(body)
        if behaviour is Behaviour.STREAMED_AFTER_HTML:
            return markup.streamed(body)
        return document(body)

    def _search(self, path: str, page: int, behaviour: Behaviour | None) -> str:
        parameters = parse_qs(urlsplit(path).query)
        found = self.market.search(parameters["q"][0])
        found = _FALSE_RESULTS.get(behaviour, found)
        if behaviour is Behaviour.REPEATS_FIRST_PAGE:
            page = 1
        body = markup.search_body(found, page, spill=behaviour is Behaviour.RESULTS_AFTER_LIST)
        if behaviour is Behaviour.DATES_ONLY_IN_JSON:
            return markup.dated_only_in_json(body, found)
        return body

    def _card(self, listing_id: int, behaviour: Behaviour | None) -> str | None:
        ad = self.market.ads.get(listing_id)
        if ad and behaviour is Behaviour.CARD_ONLY_IN_JSON:
            return markup.card_as_json(ad)
        if not ad or ad.removed:
            return None
        if behaviour is Behaviour.CONDITION_ONLY_IN_JSON:
            return markup.card_body(replace(ad, condition="")) + markup.card_as_json(ad)
        if behaviour is Behaviour.ANOTHER_CARD:
            ad = replace(ad, id=ad.id + 1)
        body = markup.card_body(ad, with_views=behaviour is not Behaviour.CARD_WITHOUT_VIEWS)
        if behaviour is Behaviour.CLOSED:
            return markup.CLOSED_WARNING + body
        return body
