"""Every kind of problem, with its wording."""

from enum import Enum, unique


def _(wording: str) -> str:
    """Mark a wording for the catalogue. It is translated when it is shown."""
    return wording


@unique
class Code(Enum):
    """The name is what the database holds, so it must never change. The wording may, and has a %s for each value."""

    NONE = ""
    # Words that are not ours, such as a library's, and cannot be translated.
    TEXT = "%s"
    # Two problems at once.
    BOTH = "%s; %s"

    # What a page of Avito turned out to be.
    PAGE_CUT = _("the page was cut short")
    PAGE_CUT_BY_NETWORK = _("the page was cut short (net::%s)")
    PAGE_TIMED_OUT = _("the page timed out")
    PAGE_LED_ASTRAY = _("the page led to an address that did not load")
    PAGE_LEFT = _("the page left before it was read")
    NO_DOCUMENT = _("no document came")
    BROWSER_FAILED = _("the browser failed")
    NETWORK_ERROR = _("a network error (%s)")
    STATUS = _("status %s")
    SERVER_ERROR = _("a server error (%s)")
    UNKNOWN_PAGE = _("an unknown page with status %s")
    UNEXPECTED_PAGE = _("an unexpected page: %s")
    OTHER_CARD = _("the card of listing %s came instead")
    LISTING_CLOSED = _("the listing is closed")
    RESULTS_NOT_SHOWN = _("the page counts results but shows none")
    PRICES_LOST = _("the page has lost its prices")
    DESCRIPTION_LOST = _("the card has lost its description")
    VIEWS_LOST = _("the card has lost its views")
    CHARACTERISTICS_LOST = _("the card has lost its characteristics")

    # Walls.
    SITE_REFUSED = _("the site refused it (%s)")
    PASSWORD_REFUSED = _("the proxy refused the password (%s)")
    CAPTCHA = _("a captcha")
    RATE_LIMITED = _("rate limited (%s)")
    ENDLESS_PROOF_OF_WORK = _("the site's proof of work did not end")
    ENDLESS_BROWSER_CHECK = _("the site's browser check did not end")
    ENDLESS_LOADING = _("the site kept saying that the page is loading")

    # Tasks and searches.
    WORKER_CRASHED = _("a worker crashed on it (%s)")
    TROUBLED_TOO_LONG = _("in trouble for too long while other tasks succeeded; last: %s")
    COST_PROXIES = _("this address got %s proxies refused (%s)")
    NOT_A_SEARCH = _("the batch's address is not a search on Avito, so upload the list with another")
    SEARCH_NOW_EMPTY = _("the search is empty, though the number had offers last time")
    SEARCH_SHORT = _("the search gave only %s of the %s listings that it counted")
    QUERY_IGNORED = _("the site ignored the query, and gave listings without the number")
    LATER_SEARCH_IN_DOUBT = _("a later search is in doubt: %s")

    # Pauses.
    PAUSED_BY_OPERATOR = _("the operator paused it")
    BAD_SEARCHES_IN_A_ROW = _("%s searches in a row were refused or unreadable; the last: %s")
    BAD_CARDS_IN_A_ROW = _("%s cards in a row were refused or unreadable; the last: %s")
    PROXIES_LOST = _("%s of %s working proxies were blocked within a day")

    # Proxies and their change-IP links.
    ALL_PROXIES_REST = _("every proxy is resting; last: %s")
    TOO_SOON_FOR_NEW_ADDRESS = _("the site refused the proxy's address, and it is too soon to change it again")
    LINK_SILENT = _("the change-IP link does not answer")
    LINK_STATUS = _("the change-IP link answers with status %s")
    LINK_GIVES_PAGE = _("the change-IP link answers with a web page, so it may be wrong or need format=json")
    LINK_GIVES_ERROR = _("the change-IP link answers with an error")

    # The result of a proxy's check, or why it was skipped.
    CHECK_OK = _("ok")
    CHECK_TIMED_OUT = _("no answer within %s s")
    CHECK_HOST_NOT_FOUND = _("the host name is not found")
    CHECK_NO_CONNECTION = _("it cannot be connected to")
    CHECK_HUNG_UP = _("it hung up")
    CHECK_WRONG_KIND = _("it does not answer as this kind of proxy")
    CHECK_NO_TLS = _("it does not speak TLS: try it as http")
    CHECK_BAD_CERTIFICATE = _("its certificate is not trusted")
    CHECK_PASSWORD_REFUSED = _("it refuses the password (%s)")
    CHECK_PASSWORD_WANTED = _("it wants a password (%s)")
    CHECK_SOCKS_PASSWORD = _("it wants a password, which Chromium cannot give to SOCKS")
    CHECK_NO_TUNNEL = _("it opens no tunnel to the site (%s)")
    CHECK_NO_SOCKS_TUNNEL = _("it opens no tunnel to the site (SOCKS %s)")
    SKIPPED_BLOCKED = _("it is blocked")
    SKIPPED_DIRECT = _("it is this machine's own connection")
    SKIPPED_PROVEN = _("it has served pages: add --all to try it")

    # One question to the model.
    REPLY_EMPTY = _("the reply is empty")
    REPLY_NOT_JSON = _("the reply is not JSON")
    REPLY_CUT = _("the reply was cut short")
    REPLY_WITHOUT_ANSWER = _("the reply holds no answer")
    REPLY_TOO_SLOW = _("the model did not answer in time")
    LISTING_LEFT_OUT = _("the model leaves it out")
    LISTINGS_LEFT_OUT = _("the model left out %s of %s listings")
    QUESTION_TOO_LARGE = _("the question is too large for the model")
    QUESTION_FILTERED = _("the provider's safety filter blocked it")
    QUESTION_REFUSED = _("the AI service refused the question")
    QUESTION_REFUSED_SAYING = _("the AI service refused the question, saying %s")
    PHOTO_LEFT_OUT = _("the model said nothing of the photo")
    PHOTO_WITHOUT_PROXY = _("no proxy is ready to fetch the photo")
    PHOTO_NOT_FETCHED = _("the photo could not be fetched")

    # The AI service as a whole. A code that ends in ENV names a variable of the environment.
    AI_TIMED_OUT = _("The AI service did not answer in time.")
    AI_UNREACHABLE = _("The AI service cannot be reached.")
    AI_CONNECTION_BROKE = _("The connection to the AI service broke before its reply ended.")
    AI_OVERLOADED = _("The AI service is overloaded or down.")
    AI_SERVER_ERROR = _("The AI service fails with an error of its own.")
    AI_SLOW_DOWN = _("The AI service asks for a slower pace.")
    AI_QUOTA_SPENT = _("The AI key's daily quota is spent.")
    AI_LIMIT_REACHED = _("The spending limit set at the AI provider is reached. Raise it there.")
    AI_NO_MONEY = _("The AI account has no money left.")
    AI_NO_IMAGES = _("This model takes no images. Choose one that does, or switch the photo check off.")
    AI_REGION = _("The AI service refuses this region. Set a proxy abroad, or choose another provider.")
    AI_REGION_ENV = _("The AI service refuses this region. Give AI_PROXY a proxy in another country.")
    AI_KEY_EXPIRED = _("The AI key has expired. A token that lasts minutes, as GigaChat's does, cannot be used.")
    AI_ACCESS_DENIED = _("The AI service denies access. Check with the provider that the key may use this model.")
    AI_BAD_KEY = _("The AI service refuses the key. Enter it again in the AI's settings.")
    AI_BAD_KEY_ENV = _("The AI service refuses the key. Check GEMINI_API_KEY.")
    AI_NO_MODEL = _("The AI service has no model of that name. Check the model and the provider's address.")
    AI_NO_MODEL_ENV = _("The AI service has no model of that name. Check AI_MODEL and the provider's address.")
    AI_PROXY_PASSWORD = _("The AI's proxy refuses the password. Enter the proxy again in the AI's settings.")
    AI_PROXY_PASSWORD_ENV = _("The proxy refuses the password in AI_PROXY.")
    AI_USELESS = _("The model's replies are of no use, time after time. Choose another model, or press Resume.")
    AI_WRONG_FORM = _("The model answers, but not in the form asked for. Choose another model.")
    AI_FAILED_TRIAL = _("The model did not tell a new brake disc from a worn one. Choose another model.")

    # Shop lookups.
    SHOP_CAPTCHA = _("the shop's captcha")
    SHOP_WALL = _("the shop's wall")
    LAST_TRY = _("that was the last of %s tries")
    TOO_MANY_REDIRECTS = _("too many redirects")
    PAGE_TOO_LARGE = _("the page is too large")
    ONLY_OTHER_BRANDS = _("the shop has this number only under other brands: %s")
    BRAND_ASKED_AGAIN = _("a brand's page asks for the brand again")
    OFFERS_VANISHED = _("the page of all offers has none, though the first page had")

    # Sources of products.
    SOURCE_HOST_NOT_FOUND = _("The host %s is not found.")
    SOURCE_PRIVATE = _("%s is a private address. Set ALLOW_PRIVATE_SOURCES=on to read it.")
    SOURCE_OTHER_HOST = _("%s is not on the source's host.")
    SOURCE_FORBIDDEN = _("robots.txt forbids %s.")
    SOURCE_REDIRECTS = _("%s redirects without end.")
    SOURCE_STATUS = _("%s answered with status %s.")
    SOURCE_TIMED_OUT = _("%s did not answer in time.")
    SOURCE_UNREADABLE = _("%s could not be read (%s).")
    SOURCE_TOO_LARGE = _("The reply is larger than %s MB.")
    NO_PRODUCTS = _("No products were found at %s.")
    BAD_SELECTOR = _("The %s selector is not valid CSS: %s.")
    FEED_BROKEN = _("The feed is cut or broken at line %s: %s.")
    FEED_ENTITY = _("The feed cannot be read at line %s: it declares an entity, and those are never expanded.")
    FEED_NOT_YML = _("The feed cannot be read at line %s: it starts with <%s>, not <yml_catalog>.")
    FEED_ENCODING = _("The feed declares an encoding that cannot be read.")
    RUN_OUT_OF_TIME = _("The run's time was up before %s.")
    RUN_OUT_OF_PAGES = _("The page limit was reached before %s.")
    RUN_FAILED = _("The run failed with %s. See the log.")
    RUNS_CUT_SHORT = _("Several runs in a row were cut short. The source waits for its next turn.")
