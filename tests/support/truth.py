"""An export and the sandbox's truth, in one shape."""


def exported(document):
    return {
        article["number"]: (article["state"], [_exported_listing(each) for each in article["listings"]])
        for article in document["articles"]
    }


def _exported_listing(listing):
    card = listing["card"] and [listing["card"][name] for name in ("description", "location", "views_total")]
    return *(listing[name] for name in ("id", "title", "price", "seller", "passed", "rejected_by", "removed")), card


def truth(market, numbers):
    return {number: (_state(market.search(number)), [*map(_true_listing, market.search(number))]) for number in numbers}


def _state(ads):
    if not ads:
        return "NO_RESULTS"
    return "REJECTED" if all(ad.rejected_by for ad in ads) else "COMPLETED"


def _true_listing(ad):
    passed = not ad.rejected_by
    card = [ad.description, ad.city, ad.views] if passed and not ad.removed else None
    return ad.id, ad.title, ad.price, ad.seller, passed, ad.rejected_by, passed and ad.removed, card
