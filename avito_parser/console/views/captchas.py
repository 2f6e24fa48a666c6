"""The dashboard's side of passing a captcha by hand."""

import json

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from avito_parser.console.views.pages import allowed_to
from avito_parser.parsing.captcha import relay
from avito_parser.parsing.models import LiveCaptcha

_may_act = allowed_to("parsing.change_livecaptcha")


@_may_act
@require_POST
def watch(request: HttpRequest) -> JsonResponse:
    """Tell the workers that somebody is here, and answer with the captcha that has waited longest."""
    relay.note_watcher()
    captchas = list(relay.waiting().select_related("worker"))
    if not captchas:
        return JsonResponse({"captcha": None})
    first = captchas[0]
    shown = {
        "id": first.pk,
        "worker": f"{first.worker.host}:{first.worker.pid}",
        "width": first.width,
        "height": first.height,
        "picture": f"{reverse('captcha_picture', args=[first.pk])}?frame={first.frame}",
        "events": reverse("captcha_events", args=[first.pk]),
        "skip": reverse("captcha_skip", args=[first.pk]),
    }
    return JsonResponse({"captcha": shown, "others": len(captchas) - 1})


@_may_act
def picture(request: HttpRequest, captcha_id: int) -> HttpResponse:
    captcha = get_object_or_404(relay.waiting().defer(None), pk=captcha_id)
    return HttpResponse(bytes(captcha.picture), content_type="image/jpeg")


@_may_act
@require_POST
def events(request: HttpRequest, captcha_id: int) -> HttpResponse:
    try:
        relay.add_events(captcha_id, json.loads(request.body))
    except LiveCaptcha.DoesNotExist:
        raise Http404 from None
    except (ValueError, RecursionError):
        return HttpResponseBadRequest()
    return HttpResponse(status=204)


@_may_act
@require_POST
def skip(request: HttpRequest, captcha_id: int) -> HttpResponse:
    LiveCaptcha.objects.filter(pk=captcha_id).delete()
    return HttpResponse(status=204)
