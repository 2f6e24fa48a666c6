from django.urls import path

from avito_parser.console.views.market import changes

ROUTES = [path("", changes, name="list_unlisted")]
