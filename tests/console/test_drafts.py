from django.urls import reverse

from avito_parser.articles.models import Batch


def previewed(client, text):
    form = client.post(reverse("upload"), {"text": text}).context["form"]
    return {**form.initial, "priority": 0, "cards": "all"}


def test_a_refused_form_can_be_sent_again_and_its_draft_goes_once_it_is_queued(db, admin_client, settings):
    form = previewed(admin_client, "1K0615301")
    draft = settings.DATA_DIR / "drafts" / form["draft"]
    for _ in range(2):
        assert "priority" in admin_client.post(reverse("queue"), {**form, "priority": 101}).context["form"].errors
    assert draft.exists()
    admin_client.post(reverse("queue"), form)
    assert not draft.exists()
    assert "queued already" in admin_client.post(reverse("queue"), {**form, "priority": 1}, follow=True).text
    assert Batch.objects.count() == 1
