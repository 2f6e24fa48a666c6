"""The pricing rules, each with what it would do to the dealer's prices."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import FloatField
from django.db.models.functions import Cast, Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from avito_parser.articles.brands import load_brands
from avito_parser.articles.models import PartList
from avito_parser.pricing.rules import Rules, seller_ids
from avito_parser.reports.rows import report_rows
from avito_parser.validation.models import PricingRule

_WHICH_WINS = _("Name a brand or a list, or neither for the default. A brand's rule wins over a list's.")
_GUARDS = ["margin_percent", "margin_roubles", "drop_percent", "step_percent", "lone_percent", "most_days"]


class PricingRuleForm(forms.ModelForm):
    def clean_rivals_left_out(self) -> str:
        text: str = self.cleaned_data["rivals_left_out"]
        for name in PricingRule(rivals_left_out=text).rival_names:
            if not seller_ids([name]):
                raise forms.ValidationError(gettext("No seller “%s” has been seen.") % name)
        return text

    def clean(self) -> None:
        brand = self.cleaned_data.get("brand", "")
        part_list = self.cleaned_data.get("part_list")
        brands = load_brands()
        if brand and part_list:
            raise forms.ValidationError(gettext("Name a brand or a list, not both."))
        if brand and not brands.key(brand):
            raise forms.ValidationError({"brand": gettext("This names no brand.")})
        others = PricingRule.objects.filter(part_list=part_list).exclude(pk=self.instance.pk)
        for other in others:
            if brands.key(other.brand) == brands.key(brand):
                raise forms.ValidationError(gettext("There is such a rule already: “%s”. Change that one.") % other)


def effect_of(draft: PricingRule) -> Counter[str]:
    """How the suggestions of the rule's rows stand to their own prices. A row with no stock counts as one piece."""
    effect: Counter[str] = Counter()
    for part_list in PartList.objects.all():
        rules = Rules(part_list.pk, draft)
        rows = rules.governed(report_rows(part_list, rules), draft)
        own = Coalesce(Cast("own_price", FloatField()), "answer__own_listed")
        for suggested, price, pieces in rows.values_list("suggested_price", own, Coalesce("stock", 1)):
            if not (suggested and price) or suggested == price:
                effect["same"] += 1
                continue
            way = "rise" if suggested > price else "fall"
            effect[way] += 1
            effect[f"{way}_money"] += abs(suggested - price) * pieces
    return effect


@admin.register(PricingRule)
class PricingRuleAdmin(ModelAdmin):
    form = PricingRuleForm
    list_display = ["__str__", "base", "under_percent", "rounding", "margin_percent", "step_percent"]
    list_select_related = ["part_list"]
    search_fields = ["brand", "part_list__name"]
    change_form_before_template = "console/rule_preview.html"
    fieldsets = [
        (None, {"fields": ["brand", "part_list"], "description": _WHICH_WINS}),
        (None, {"fields": ["base", "under_percent", "under_roubles", "rounding", "rivals_left_out"]}),
        (_("Guards"), {"fields": _GUARDS}),
    ]

    def get_urls(self) -> list[URLPattern]:
        preview = path("preview/<int:rule_id>/", self.admin_site.admin_view(self.preview), name="pricing_rule_preview")
        return [preview, *super().get_urls()]

    def preview(self, request: HttpRequest, rule_id: int) -> HttpResponse:
        """What the posted form would do. Nothing is saved, and the id of a new rule is 0."""
        may_edit = self.has_add_permission(request) or self.has_change_permission(request)
        if not (may_edit and request.user.has_perm("articles.view_batch")):
            raise PermissionDenied
        stored = PricingRule.objects.filter(pk=rule_id).first()
        form = self.get_form(request, stored)(request.POST, instance=stored)
        context: dict[str, Any] = {"errors": [error for errors in form.errors.values() for error in errors]}
        if form.is_valid():
            context["effect"] = effect_of(form.instance)
        return render(request, "console/rule_effect.html", context)
