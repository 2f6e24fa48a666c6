from django.db import models
from django.db.models import Case, Q, Value, When
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.common.problem_codes import Code
from avito_parser.common.problem_field import ProblemField
from avito_parser.fleet.models import Leased, held_index
from avito_parser.proxies.addresses import DIRECT


class ProxyStatus(models.TextChoices):
    FREE = "free", _("free")
    IN_USE = "in_use", _("in use")
    RESTING = "resting", _("resting")
    BLOCKED = "blocked", _("blocked")


class Sign(models.TextChoices):
    """What came through a proxy."""

    PAGE = "page"
    # The site answered, but not with what was asked for.
    ODD_PAGE = "odd_page"
    SERVER_ERROR = "server_error"
    FORBIDDEN = "forbidden"
    IP_NOTICE = "ip_notice"
    CAPTCHA = "captcha"
    RATE_LIMIT = "rate_limit"
    PASSWORD = "password"
    # A timeout, a network error or a page cut short.
    SILENCE = "silence"
    LINK_FAILED = "link_failed"


class ProxyQuerySet(models.QuerySet["Proxy"]):
    def usable(self) -> "ProxyQuerySet":
        return self.filter(blocked_at=None)

    def with_status(self) -> "ProxyQuerySet":
        return self.annotate(
            status=Case(
                When(blocked_at__isnull=False, then=Value(ProxyStatus.BLOCKED)),
                When(worker__isnull=False, then=Value(ProxyStatus.IN_USE)),
                When(ready_at__gt=Now(), then=Value(ProxyStatus.RESTING)),
                default=Value(ProxyStatus.FREE),
            )
        )


class Proxy(Leased):
    scheme = models.CharField(_("kind"))
    host = models.CharField(_("host"), blank=True)
    port = models.PositiveIntegerField(_("port"))
    username = models.CharField(_("user"), blank=True)
    password = models.CharField(_("password"), blank=True)
    blocked_at = models.DateTimeField(_("blocked"), null=True, blank=True)
    last_good_at = models.DateTimeField(_("last good page"), null=True, blank=True)
    pages = models.PositiveBigIntegerField(_("pages"), default=0)
    walls = models.PositiveBigIntegerField(_("walls"), default=0)
    errors = models.PositiveBigIntegerField(_("errors"), default=0)
    # The session that has passed the site's walls. As secret as the password.
    cookies = models.JSONField(_("cookies"), default=list, blank=True)
    # The refusal after which the next page is asked for without them.
    cookies_doubted = models.CharField(blank=True, editable=False)
    last_sign = models.CharField(blank=True, editable=False)
    password_refused_at = models.DateTimeField(_("last refused the password"), null=True, blank=True)
    # A mobile proxy's. As secret as the password.
    change_link = models.CharField(_("change-IP link"), blank=True)
    link_called_at = models.DateTimeField(_("link last called"), null=True, blank=True)
    wants_new_address = models.BooleanField(default=False, editable=False)
    addresses_refused = models.PositiveIntegerField(default=0, editable=False)
    checked_at = models.DateTimeField(_("checked"), null=True, blank=True)
    check_result = ProblemField(_("result of the check"), blank=True)

    objects = ProxyQuerySet.as_manager()

    class Meta:
        verbose_name = _("proxy")
        verbose_name_plural = _("proxies")
        indexes = [held_index()]
        constraints = [
            models.UniqueConstraint(fields=["scheme", "host", "port", "username", "password"], name="proxy_once"),
            models.CheckConstraint(condition=Q(blocked_at=None) | Q(worker=None), name="blocked_proxy_is_not_held"),
        ]

    def __str__(self) -> str:
        return DIRECT if self.is_direct else f"{self.host}:{self.port} #{self.pk}"

    @property
    def is_direct(self) -> bool:
        return self.scheme == DIRECT

    @property
    def server(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"

    @property
    def is_proven(self) -> bool:
        return self.last_good_at is not None

    @property
    def refuses_password(self) -> bool:
        """Whether it answered 407 to its latest page or its latest check."""
        in_check = self.check_result.code in (Code.CHECK_PASSWORD_REFUSED, Code.CHECK_PASSWORD_WANTED)
        return self.password_refused_at is not None or in_check
