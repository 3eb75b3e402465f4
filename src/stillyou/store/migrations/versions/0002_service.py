"""API keys, login sessions, guided enrollments, consents and the audit log."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
)

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    serial = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "api_keys",
        Column("id", String, primary_key=True),
        Column("name", String, nullable=False),
        Column("secret_hash", LargeBinary, nullable=False, unique=True),
        Column("created_at", Double, nullable=False),
        Column("revoked_at", Double),
    )
    op.create_table(
        "sessions",
        Column("id", String, primary_key=True),
        Column("person", String, ForeignKey("people.name"), nullable=False, index=True),
        Column("token_hash", LargeBinary, nullable=False),
        Column("viewer_hash", LargeBinary, nullable=False),
        Column("opened_at", Double, nullable=False),
        Column("lifetime_s", Double, nullable=False),
        Column("expires_at", Double, nullable=False, index=True),
        Column("version", BigInteger, nullable=False),
        Column("watch", LargeBinary, nullable=False),
    )
    op.create_table(
        "enrollments",
        Column("id", String, primary_key=True),
        Column("person", String, nullable=False, index=True),
        Column("token_hash", LargeBinary, nullable=False),
        Column("api_key", String, nullable=False),
        Column("consent", String, nullable=False),
        Column("kinds", JSON, nullable=False),
        Column("replaces", Boolean, nullable=False),
        Column("return_url", String),
        Column("expires_at", Double, nullable=False, index=True),
        Column("sequence", BigInteger, nullable=False),
        Column("done", Boolean, nullable=False),
        Column("failure", String),
        Column("guide", LargeBinary, nullable=False),
    )
    op.create_table(
        "consents",
        Column("id", serial, primary_key=True),
        Column("person", String, ForeignKey("people.name"), nullable=False, index=True),
        Column("at", Double, nullable=False),
        Column("kinds", JSON, nullable=False),
        Column("statement", String, nullable=False),
    )
    op.create_table(
        "audit",
        Column("id", serial, primary_key=True),
        Column("at", Double, nullable=False),
        Column("event", String, nullable=False),
        Column("person", String, ForeignKey("people.name"), index=True),
        Column("session", String),
        Column("api_key", String),
    )
    if op.get_bind().dialect.name == "postgresql":
        # It is rewritten at every batch, and trying to compress what is encrypted only costs time.
        op.execute("ALTER TABLE sessions ALTER COLUMN watch SET STORAGE EXTERNAL")
