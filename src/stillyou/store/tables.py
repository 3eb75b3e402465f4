"""The tables as they are now. Every change here needs a file in migrations/versions."""

from sqlalchemy import Column, Double, LargeBinary, MetaData, String, Table

metadata = MetaData()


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
