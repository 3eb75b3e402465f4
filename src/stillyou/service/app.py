"""Puts the service together."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.concurrency import run_in_threadpool
from starlette.middleware.cors import CORSMiddleware

from stillyou.service import openapi
from stillyou.service.context import Context
from stillyou.service.gate import Gate
from stillyou.service.problems import answer_errors, log
from stillyou.service.routes import devices, enrollments, operations, people, sessions
from stillyou.service.settings import Settings
from stillyou.store import Store, StoreUnavailable

PAGES = Path(__file__).parent / "web"
SWEEP_EVERY_S = 30.0


def create_app(store: Store, settings: Settings | None = None) -> FastAPI:
    """One replica, as an ASGI application. The store stays the caller's to close."""
    context = Context(store, settings or Settings())

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(_sweep(context))
        yield
        sweeper.cancel()

    app = FastAPIOffline(
        title="stillyou",
        summary="Is this still the person who logged in?",
        version=version("stillyou"),
        redoc_url=None,
        lifespan=lifespan,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Its spans and logs would carry names from paths, and samples from refused bodies.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.context = context
    for routes in devices, sessions, enrollments, people, operations:
        app.include_router(routes.router, prefix="/v1")
    app.mount("/web", StaticFiles(directory=PAGES), name="pages")
    app.add_api_route("/", lambda: RedirectResponse("docs"), name="home", include_in_schema=False)
    answer_errors(app)
    openapi.complete(app)
    app.add_middleware(Gate, context.settings, context.metrics)
    if context.settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=context.settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
            max_age=7200,
        )
    return app


async def _sweep(context: Context) -> None:
    """Every replica erases what has expired, so none of them is special."""
    while True:
        await asyncio.sleep(SWEEP_EVERY_S)
        try:
            await run_in_threadpool(context.sessions.end_expired)
            await run_in_threadpool(context.enrollments.end_expired)
            await context.sessions.ping()
        except StoreUnavailable as error:
            log.warning("%s", error)
        except Exception:
            log.exception("could not erase what has expired")
