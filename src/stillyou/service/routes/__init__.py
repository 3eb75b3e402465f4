"""The API under /v1: a file for each thing that it is about."""

from datetime import datetime
from typing import Annotated

from fastapi import Path
from pydantic import AfterValidator

ID_PATTERN = "^[0-9a-f]{32}$"
Id = Annotated[str, Path(pattern=ID_PATTERN)]
Moment = Annotated[datetime, AfterValidator(lambda moment: moment.replace(microsecond=0))]
"""Takes seconds since 1970, and gives RFC 3339."""
