from django.db import migrations

# The figures stay as they are. What they silently rested on gets its mark, so that it can be retried.
MARK = """
    UPDATE parsing_finding finding SET card_failed = true
    FROM parsing_objecttask task, articles_batch batch
    WHERE task.listing_id = finding.listing_id AND task.outcome = 'failed' AND batch.id = finding.batch_id
        AND finding.card_id IS NULL AND NOT finding.removed AND NOT finding.awaits_card
        AND task.finished_at > batch.created_at
        AND (finding.article_id IS NULL OR finding.passed AND EXISTS (
            SELECT FROM articles_article article WHERE article.id = finding.article_id AND (
                article.state = 'OBJECT_PARSING'
                OR article.state = 'COMPLETED' AND task.finished_at <= article.state_changed_at
            )
        ));
    UPDATE validation_summary SET failed_cards = failed.count
    FROM (SELECT article_id, count(*) FROM parsing_finding WHERE card_failed GROUP BY article_id) failed
    WHERE failed.article_id = validation_summary.article_id;
    UPDATE parsing_finding SET price_is_old = true
    WHERE card_id IS NULL AND batch_id IN (SELECT id FROM articles_batch WHERE cards_only);
"""


class Migration(migrations.Migration):
    dependencies = [("validation", "0007_evidence"), ("parsing", "0005_evidence"), ("articles", "0005_evidence")]
    operations = [migrations.RunSQL(MARK, migrations.RunSQL.noop)]
