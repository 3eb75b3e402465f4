"""The HTTP API and the browser pages. Needs the extra `service`."""

from stillyou.service.app import create_app
from stillyou.service.settings import Settings

__all__ = ["Settings", "create_app"]
