"""Alembic's entry point. `tgage migrate` supplies the connection and its transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="tgage_store"
)
context.run_migrations()
