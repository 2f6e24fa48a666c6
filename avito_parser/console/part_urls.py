from django.urls import path, re_path

from avito_parser.console.views import decisions, find, other_numbers, parts

urlpatterns = [
    path("parts/<int:article_id>/", parts.part_as_recorded, name="part"),
    path("parts/<str:number>/<str:brand>/", parts.part_now, name="part_now"),
    re_path(r"^parts/(?P<number>[^/]+)/(?P<brand>[^/]+)/(?P<market>analog|used)/$", parts.part_now, name="part_now"),
    path("lists/<int:list_id>/parts/<int:part_id>/refresh/", parts.refresh_part, name="refresh_part"),
    path("parts/<int:part_id>/numbers/add/", other_numbers.add, name="add_other_number"),
    path("parts/<int:part_id>/numbers/remove/", other_numbers.remove, name="remove_other_number"),
    path("parts/<int:part_id>/listings/<int:listing_id>/overrule/", parts.decide_listing, name="overrule"),
    path("listings/<int:listing_id>/photos/<int:place>/", parts.photo, name="photo"),
    path("find/", find.find, name="find"),
    path("decisions/", decisions.decisions, name="decisions"),
    path("decisions/sellers/", decisions.decide_seller, name="decide_seller"),
    path("decisions/listings/<int:decision_id>/undo/", decisions.undo_on_listing, name="undo_decision"),
]
