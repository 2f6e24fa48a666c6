"""A form that is sent twice is acted on once."""

import hashlib
from datetime import timedelta
from functools import wraps
from typing import Any

from django.db import transaction
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from avito_parser.console.models import Submission
from avito_parser.console.views.pages import View
from avito_parser.fleet import database

_REMEMBERED = timedelta(minutes=10)


def once(view: View) -> View:
    """Guards a view: a form's second sending waits for the first, and is led where that was.

    Only an address is stored. A view that answers with a page gives one as the answer's `led_to`. If it gives none,
    as with a form that shows its errors, the form can be sent again.

    Django masks the CSRF token anew for each page, so the same form on a page that was loaded again is another form.
    """

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        Submission.objects.filter(sent_at__lt=Now() - _REMEMBERED).delete()
        digest = _digest(request)
        with transaction.atomic():
            database.lock(digest)
            earlier = Submission.objects.filter(pk=digest).first()
            if earlier:
                return HttpResponseRedirect(earlier.location)
            response = view(request, *args, **kwargs)
            location = getattr(response, "led_to", response.get("Location"))
            if location:
                Submission.objects.create(digest=digest, location=location)
        return response

    return guarded


def _digest(request: HttpRequest) -> str:
    """A hash of who sent the form, to which address, and all that it holds."""
    sending = [request.user.pk, request.get_full_path(), sorted(request.POST.lists())]
    digest = hashlib.sha256(repr(sending).encode())
    for _name, files in request.FILES.lists():
        for file in files:
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()
