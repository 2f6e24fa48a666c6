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
_B = Behaviour
_FIXED_REPLIES: dict[Behaviour | None, tuple[int, str]] = {
    _B.GONE: (410, ""),
    _B.BARE_404: (404, document("<h1>404 Not Found</h1>")),
    _B.PROOF_OF_WORK: (439, walls.PROOF_OF_WORK),
    _B.CAPTCHA: (429, walls.CAPTCHA),
    _B.HCAPTCHA: (429, walls.HCAPTCHA),
    _B.CAPTCHA_RELOADING_TWICE: (429, walls.CAPTCHA_RELOADING_TWICE),
    _B.CAPTCHA_SOLVED: (429, walls.CAPTCHA_SOLVED),
    _B.BROWSER_CHECK: (429, walls.BROWSER_CHECK),
    _B.BROWSER_CHECK_AS_302: (302, walls.BROWSER_CHECK),
    _B.CHAIN_OF_WALLS: (439, walls.proof_of_work(0.7, "worked")),
    _B.NO_SUCH_PAGE: (404, markup.NO_SUCH_PAGE),
    _B.IP_NOTICE: (429, walls.IP_NOTICE),
    _B.RETRY_AFTER: (429, walls.IP_NOTICE),
    _B.FORBIDDEN: (403, walls.IP_NOTICE),
    _B.FORBIDDEN_WITHOUT_BODY: (403, ""),
    _B.SERVER_ERROR: (503, document("<h1>Сервис недоступен</h1>")),
    _B.SERVER_ERROR_WITHOUT_BODY: (502, ""),
    _B.SCRIPT_REDIRECT: (200, document("<script>location.replace(location.href)</script>")),
    _B.ENDLESS_SCRIPT: (200, document("<script>for (;;);</script>")),
}
_CHECKS = (_B.BROWSER_CHECK, _B.BROWSER_CHECK_AS_302)
_PROOFS = (_B.PROOF_OF_WORK, _B.SLOW_PROOF_OF_WORK, _B.SECURITY_CHECK)
_CAPTCHAS = (_B.CAPTCHA, _B.HCAPTCHA, _B.CAPTCHA_RELOADING_TWICE, _B.CAPTCHA_SOLVED)
PASSABLE_WALLS = (*_CHECKS, *_PROOFS, _B.LOADING_STUB, *_CAPTCHAS, _B.CHAIN_OF_WALLS)
_SPENDING: dict[Behaviour | None, Behaviour] = {
    _B.SPENDS_SESSION: _B.FORBIDDEN,
    _B.SPENDS_SESSION_WITH_NOTICE: _B.IP_NOTICE,
}
_UNRELATED = [Ad(8_000_000_000 + index, f"Коврики в салон, модель {index}", 1500) for index in range(500)]
_FALSE_RESULTS: dict[Behaviour | None, list[Ad]] = {_B.IGNORES_QUERY: _UNRELATED, _B.FINDS_NOTHING: []}
_CACHED = {"Cache-Control": "max-age=86400"}


@dataclass(frozen=True)
class Hit:
    """One request for a page: (normalised number, page) for a search, the id for a card."""

    key: Hashable
    source: str
    behaviour: Behaviour | None
    at: float


def _session_of(request: Handler) -> str:
    return "".join(re.findall(r"\bsession=(\w+)", request.headers.get("Cookie", "")))


class Site(LocalServer):
    def __init__(self, market: Market, tls: ssl.SSLContext | None = None) -> None:
        self.market = market
        # Keyed as a Hit is, or by a proxy's source address.
        self.script = Script[Behaviour]()
        self.saved_pages: dict[Hashable, str] = {}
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
            self._serve(request, (normalize_number(query["q"][0]), int(query.get("p", ["1"])[0])))
        elif re.fullmatch(r"/\d+", url.path):
            request.reply(
                301, headers={"Location": f"/moskva/zapchasti/detal_{url.path[1:]}", "Cache-Control": "no-store"}
            )
        elif card := re.fullmatch(r"/moskva/zapchasti/detal_(\d+)", url.path):
            self._serve(request, int(card[1]))
        else:
            self._serve_asset(request, url.path)

    def _give_pass(self, request: Handler, cookie: str) -> None:
        token = secrets.token_hex(8)
        self.passes.add((request.client_address[0], token))
        request.reply(200, headers={"Set-Cookie": f"{cookie}={token}; Path=/; HttpOnly"})

    def _passes_in(self, request: Handler, cookie: str) -> set[tuple[str, str]]:
        tokens = re.findall(rf"\b{cookie}=(\w+)", request.headers.get("Cookie", ""))
        return {(request.client_address[0], token) for token in tokens} & self.passes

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
            request.begin(200, {"Content-Type": "image/png", "Content-Length": str(len(data := picture(photo[1])))})
            request.wfile.write(data)
        elif path == walls.CHECK_SCRIPT_PATH:
            request.reply(200, walls.CHECK_SCRIPT, {"Content-Type": "text/javascript"})
        elif path in ballast.SCRIPTS:
            request.reply(200, ballast.script(path), {"Content-Type": "text/javascript", **_CACHED})
        else:
            request.reply(200 if path.endswith(".js") else 404, "//", {"Content-Type": "text/javascript", **_CACHED})

    def _serve(self, request: Handler, key: tuple[str, int] | int) -> None:
        source = request.client_address[0]
        self.on_request(key)
        behaviour = self._behaviour(request, key)
        refusal = self._refusal(request, behaviour)
        self.faults_met[behaviour] += (refusal == _SPENDING.get(behaviour)) if behaviour else 0
        behaviour = refusal or behaviour
        self.hits.append(Hit(key, source, behaviour, time.monotonic()))
        time.sleep(self.delay)
        status, html = _FIXED_REPLIES.get(behaviour) or self._page(request.path, key, behaviour)
        if behaviour is _B.HANG:
            self.hang(request)
        elif behaviour in (_B.CUT, _B.CUT_WITHOUT_LENGTH):
            body = html.encode()
            request.begin(
                status, {"Connection": "close", **({"Content-Length": str(len(body))} if behaviour is _B.CUT else {})}
            )
            request.wfile.write(body[: len(body) * 2 // 3])
        else:
            wait = {"Retry-After": str(RETRY_AFTER_SECONDS)} if behaviour is _B.RETRY_AFTER else {}
            server = {"Server": "QRATOR"} if behaviour in _CHECKS else {}
            is_new = self.gives_sessions and status == 200 and not _session_of(request)
            session = {"Set-Cookie": f"session={secrets.token_hex(8)}; Path=/; HttpOnly"} if is_new else {}
            request.reply(status, html, {"Cache-Control": "no-store", **wait, **session, **server})

    def _behaviour(self, request: Handler, key: Hashable) -> Behaviour | None:
        """What is scripted, less the walls that this browser has passed."""
        if solved := self._passes_in(request, "solved"):
            self.passes -= solved
            return _B.CAPTCHA_SOLVED
        behaviour = self.script.take(request.client_address[0], key)
        if behaviour in PASSABLE_WALLS and self._passes_in(request, "pass"):
            return None
        checked = self._passes_in(request, "checked")
        if behaviour is _B.CHAIN_OF_WALLS and not checked:
            return _B.BROWSER_CHECK
        if behaviour is _B.CHAIN_OF_WALLS and self._passes_in(request, "worked"):
            return _B.CAPTCHA_RELOADING_TWICE
        return None if behaviour in _CHECKS and checked else behaviour

    def _refusal(self, request: Handler, behaviour: Behaviour | None) -> Behaviour | None:
        """Of a session that is spent, or of an address that has had its pages."""
        source, session = request.client_address[0], _session_of(request)
        if behaviour in _SPENDING and session:
            self._spent_sessions[session] = _SPENDING[behaviour]
        if session in self._spent_sessions:
            return self._spent_sessions[session]
        self._pages_served[source] += 1
        return _B.FORBIDDEN if self.pages_per_address and self._pages_served[source] > self.pages_per_address else None

    def _page(self, path: str, key: tuple[str, int] | int, behaviour: Behaviour | None) -> tuple[int, str]:
        if behaviour is _B.SLOW_PROOF_OF_WORK:
            return 439, walls.proof_of_work(self.slow_proof_seconds)
        if behaviour is _B.SECURITY_CHECK:
            return 439, walls.security_check(self.slow_proof_seconds)
        if behaviour is _B.LOADING_STUB:
            return 200, walls.loading_stub(self.slow_proof_seconds)
        if key in self.saved_pages:
            return 200, self.saved_pages[key]
        body = self._card(key, behaviour) if isinstance(key, int) else self._search(path, key[1], behaviour)
        if body is None:
            return 404, markup.NOT_FOUND
        if behaviour is _B.REDESIGN:
            body = body.replace("data-marker", "data-role")
        for name in self.renamed_markers:
            body = body.replace(f'data-marker="{name}"', f'data-marker="{name}-v2"')
        wrappers = {_B.SKELETON: markup.skeleton, _B.STREAMED_AFTER_HTML: markup.streamed}
        html = wrappers[behaviour](body) if behaviour in wrappers else document(body)
        if self.real_sized:
            html = ballast.weigh_down(html, ballast.CARD_BYTES if isinstance(key, int) else ballast.SEARCH_BYTES)
        return 200, html

    def _search(self, path: str, page: int, behaviour: Behaviour | None) -> str:
        [query, *_others] = parse_qs(urlsplit(path).query)["q"]
        shown_page = 1 if behaviour is _B.REPEATS_FIRST_PAGE else page
        found = _FALSE_RESULTS.get(behaviour, self.market.search(query))
        body = markup.search_body(found, shown_page, spill=behaviour is _B.RESULTS_AFTER_LIST)
        return markup.dated_only_in_json(body, found) if behaviour is _B.DATES_ONLY_IN_JSON else body

    def _card(self, listing_id: int, behaviour: Behaviour | None) -> str | None:
        ad = self.market.ads.get(listing_id)
        if ad and behaviour is _B.CARD_ONLY_IN_JSON:
            return markup.card_as_json(ad)
        if not ad or ad.removed:
            return None
        if behaviour is _B.CONDITION_ONLY_IN_JSON:
            return markup.card_body(replace(ad, condition="")) + markup.card_as_json(ad)
        shown = replace(ad, id=ad.id + 1) if behaviour is _B.ANOTHER_CARD else ad
        warning = markup.CLOSED_WARNING if behaviour is _B.CLOSED else ""
        return warning + markup.card_body(shown, with_views=behaviour is not _B.CARD_WITHOUT_VIEWS)
