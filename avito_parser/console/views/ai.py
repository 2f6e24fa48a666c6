"""Setting the AI up, trying it, and switching it on and off."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.validators import RegexValidator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from avito_parser import environment
from avito_parser.articles.models import MOST_BUDGET
from avito_parser.batches.estimates import open_work_ai_cost
from avito_parser.batches.progress import budget_notice
from avito_parser.common.errors import OperatorError
from avito_parser.common.llm import LLM, LLMError
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import NO_PROBLEM, Problem, problem_of_error
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.fleet import ai
from avito_parser.fleet.models import AISettings
from avito_parser.shops.sources.categories import queue_mapping
from avito_parser.validation import ai_state
from avito_parser.validation.ai import INSTRUCTIONS, read_reply
from avito_parser.validation.ai_bounds import forget_useless
from avito_parser.validation.models import AIFault

_SECRETS = ("key", "proxy")
_HOST = r"(?:[\w.-]+|\[[0-9a-f:]+\])(?::(?:[1-5]?\d{1,4}|6[0-4]\d{3}|65[0-4]\d\d))?"
_RULES = {
    "base_url": (rf"\Ahttps?://{_HOST}(?:/[!-~]*)?\Z", gettext_lazy("Give an address that starts with https://.")),
    "key": (r"\A[!-~]+\Z", gettext_lazy("This holds a character that no key has. Copy it again.")),
    "proxy": (
        rf"\A(?:https?|socks5h?)://(?:[^\s/@#?\[\]]+@)?{_HOST}/?\Z",
        gettext_lazy("Write it as http://user:password@host:port."),
    ),
}
_NEW, _WORN = 1, 2
_TRIAL = {
    "part_number": "5Q0615301",
    "listings": [
        {
            "id": _NEW,
            "title": "Диск тормозной VAG 5Q0615301",
            "description": "Новый, оригинал, в коробке.",
            "price": 5000,
        },
        {"id": _WORN, "title": "Диск тормозной 5Q0615301", "description": "Ещё походит, без бурта.", "price": 1500},
    ],
}


class AISettingsForm(forms.ModelForm):
    no_proxy = forms.BooleanField(label=gettext_lazy("Use no proxy"), required=False)

    class Meta:
        model = AISettings
        fields = list(ai.SETTING_NAMES)
        widgets = {name: forms.PasswordInput({"autocomplete": "new-password"}) for name in _SECRETS}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not self.instance.proxy:
            del self.fields["no_proxy"]
        for name, setting in ai.SETTING_NAMES.items():
            field, default = self.fields[name], getattr(settings, setting)
            field.validators += [RegexValidator(*_RULES[name])] if name in _RULES else []
            if environment.text(setting):
                field.disabled, field.help_text = True, _("%s is set in the environment, which wins.") % setting
            elif name in _SECRETS:
                field.help_text = _("It is set. Leave this empty to keep it.") if getattr(self.instance, name) else ""
            elif default is not None:
                field.widget.attrs["placeholder"] = default

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        for name in ("price_in", "price_out", "daily_budget"):
            if not 0 <= (values.get(name) or 0) <= MOST_BUDGET:
                self.add_error(name, _("Give a number from 0 to %d.") % MOST_BUDGET)
        if values.get("request_tokens") is not None and values["request_tokens"] < 1000:
            self.add_error("request_tokens", _("Give 1000 or more."))
        # Otherwise the stored key could be read by sending it to a server of one's own.
        if self.instance.key and values.get("key") == "" and "base_url" in self.changed_data:
            self.add_error("key", _("Another provider needs its key."))
        values |= {name: values[name] or getattr(self.instance, name) for name in _SECRETS if name in values}
        return values | ({"proxy": ""} if values.get("no_proxy") else {})


@sensitive_post_parameters(*_SECRETS)
@allowed_to("articles.view_batch")
def ai_help(request: Any) -> HttpResponse:
    if request.method == "POST" and not request.user.is_superuser:
        raise PermissionDenied
    if "action" in request.POST:
        _act(request, request.POST["action"])
        return redirect("ai_help")
    form = AISettingsForm(request.POST or None, instance=AISettings.objects.first() or AISettings(pk=1))
    if form.is_valid():
        ai.store(**{name: getattr(form.instance, name) for name in ai.SETTING_NAMES})
        _forget_problems()
        messages.success(request, _("Saved."))
        if "try" in request.POST:
            _try(request)
        return redirect("ai_help")
    return page(request, "ai_help", _("The AI check"), form=form, **_state())


def _state() -> dict[str, Any]:
    terms = ai.terms()
    numbers, dollars = open_work_ai_cost()
    return {
        "terms": terms,
        "has_key": bool(terms.provider.key),
        "is_on": ai.is_on(),
        "is_forbidden": not settings.AI_VALIDATION,
        "can_remove_key": AISettings.objects.exclude(key="").exists() and not environment.text("GEMINI_API_KEY"),
        "open_numbers": numbers,
        "open_dollars": dollars,
        "spent": ai.spent_today(),
        "spent_budget": _spent_budget(),
        "fault": AIFault.objects.first(),
        "problem": AISettings.objects.exclude(last_problem=NO_PROBLEM)
        .values("last_problem", "last_problem_at")
        .first(),
    }


def _spent_budget() -> str | None:
    if notice := budget_notice():
        return notice
    if ai.is_over_daily_budget():
        return _("The day's AI budget is spent. The AI checks nothing until tomorrow, unless you raise it.")
    return None


def _act(request: HttpRequest, action: str) -> None:
    if action == "switch_off":
        ai_state.switch_off()
        messages.success(request, _("The AI is switched off."))
    elif action == "remove_key":
        # Off as well, or saving the next key would start the spending.
        ai_state.switch_off()
        ai.store(key="")
        _forget_problems()
        messages.success(request, _("The key is removed, and the AI is switched off."))
    elif action == "switch_on" and settings.AI_VALIDATION and ai.terms().provider.key:
        ai_state.switch_on()
        queue_mapping()
        messages.success(request, _("The AI is switched on."))
    else:
        messages.error(request, _("Nothing was changed: the page was out of date."))


def _forget_problems() -> None:
    AIFault.objects.all().delete()
    ai.clear_problem()
    forget_useless()


def _try(request: HttpRequest) -> None:
    """Ask one question. A failure is kept, so that the page still shows it after a reload."""
    if not (provider := ai.terms().provider).key:
        messages.error(request, _("There is no key to try."))
        return
    try:
        reply = LLM(provider).ask(INSTRUCTIONS, _TRIAL, ai.count_spending)
        judgements = read_reply(reply, {_NEW, _WORN})
    except (LLMError, OperatorError) as error:
        ai.note_problem(problem_of_error(error))
        return
    if len(judgements) < len(_TRIAL["listings"]):
        ai.note_problem(Problem(Code.AI_WRONG_FORM))
    elif judgements[_WORN].passed or not judgements[_NEW].passed:
        ai.note_problem(Problem(Code.AI_FAILED_TRIAL))
    else:
        reason = judgements[_WORN].reason.replace(provider.key, "…")
        messages.success(request, _("The model works: it passed a new disc, and rejected a worn one (%s).") % reason)
