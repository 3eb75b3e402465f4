"""People, the models that their profiles were made with, and the proof of the key."""

from alembic import op
from sqlalchemy import Column, Double, LargeBinary, String

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "keys",
        Column("name", String, primary_key=True),
        Column("proof", LargeBinary, nullable=False),
    )
    op.create_table(
        "models",
        Column("id", String, primary_key=True),
        Column("model", LargeBinary, nullable=False),
    )
    op.create_table(
        "people",
        Column("name", String, primary_key=True),
        Column("enrolled_at", Double, nullable=False),
        Column("updated_at", Double, nullable=False),
        Column("version", String, nullable=False),
        Column("profile", LargeBinary, nullable=False),
    )
