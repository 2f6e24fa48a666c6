from django.urls import path

from avito_parser.console.views import parts

urlpatterns = [
    path("parts/<int:article_id>/", parts.part, name="part"),
    path("listings/<int:finding_id>/overrule/", parts.overrule_listing, name="overrule"),
    path("listings/<int:listing_id>/photos/<int:place>/", parts.photo, name="photo"),
]
