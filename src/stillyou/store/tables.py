"""The tables as they are now. Every change here needs a file in migrations/versions."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

metadata = MetaData()
_SERIAL = BigInteger().with_variant(Integer, "sqlite")  # SQLite counts up only for INTEGER


def sealed_column(name: str) -> Column[bytes]:
    """An encrypted column, which a key rotation finds and seals anew.

    Its values are sealed with the column's name as purpose and the row's primary key as owner.
    """
    return Column(name, LargeBinary, nullable=False, info={"sealed": True})


keys = Table(
    "keys",
    metadata,
    Column("name", String, primary_key=True),
    sealed_column("proof"),  # one row, which shows the key that the whole store is under
)

models = Table(
    "models",
    metadata,
    Column("id", String, primary_key=True),
    sealed_column("model"),
)

people = Table(
    "people",
    metadata,
    Column("name", String, primary_key=True),
    Column("enrolled_at", Double, nullable=False),  # seconds since 1970, like all times here
    Column("updated_at", Double, nullable=False),
    Column("version", String, nullable=False),  # drawn anew at each write, for caches to compare
    sealed_column("profile"),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("secret_hash", LargeBinary, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("person", String, ForeignKey("people.name"), nullable=False, index=True),
    Column("token_hash", LargeBinary, nullable=False),
    Column("viewer_hash", LargeBinary, nullable=False),
    Column("opened_at", Double, nullable=False),
    Column("lifetime_s", Double, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    Column("version", BigInteger, nullable=False),
    sealed_column("watch"),
)

enrollments = Table(
    "enrollments",
    metadata,
    Column("id", String, primary_key=True),
    Column("person", String, nullable=False, index=True),  # who may not be in `people` yet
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
    sealed_column("guide"),
)

consents = Table(
    "consents",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("person", String, ForeignKey("people.name"), nullable=False, index=True),
    Column("at", Double, nullable=False),
    Column("kinds", JSON, nullable=False),
    Column("statement", String, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("at", Double, nullable=False),
    Column("event", String, nullable=False),
    Column("person", String, ForeignKey("people.name"), index=True),
    Column("session", String),
    Column("api_key", String),
)
