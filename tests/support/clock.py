from django.db import connection


def let_days_pass(days):
    """Moves every stored time but the logins' back, since the product goes by the database's clock."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT table_name, array_agg(column_name::text) FROM information_schema.columns"
            " WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'"
            " AND table_name <> 'django_session' GROUP BY table_name"
        )
        for table, columns in cursor.fetchall():
            changes = ", ".join(f'"{name}" = "{name}" - %(days)s * interval \'1 day\'' for name in columns)
            cursor.execute(f'UPDATE "{table}" SET {changes}', {"days": days})
