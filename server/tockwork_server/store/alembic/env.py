"""Alembic's entry point. `migrate` supplies the connection, already in its transaction."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
