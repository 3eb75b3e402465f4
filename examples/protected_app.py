"""A page that shows only while the phone is still in the hands of whoever logged in.

Start `stillyou serve --origin http://127.0.0.1:8080`, set STILLYOU_URL, STILLYOU_API_KEY and
APP_PASSWORD, and run `uvicorn protected_app:app --port 8080`.
"""

import os
import secrets
from typing import Annotated

import httpx2 as httpx
from fastapi import Body, Cookie, FastAPI, HTTPException
from fastapi.responses import HTMLResponse, Response

URL, KEY = os.environ["STILLYOU_URL"], os.environ["STILLYOU_API_KEY"]
stillyou = httpx.Client(base_url=f"{URL}/v1", headers={"Authorization": f"Bearer {KEY}"})
app, logins = FastAPI(), {}


@app.post("/login")
def log_in(name: Annotated[str, Body()], password: Annotated[str, Body()], reply: Response) -> None:
    if not secrets.compare_digest(password.encode(), os.environ["APP_PASSWORD"].encode()):
        raise HTTPException(401)  # your real login goes here
    opened = stillyou.post("sessions", json={"person": name})
    if opened.is_error:
        raise HTTPException(opened.status_code, opened.json()["detail"])
    logins[cookie := secrets.token_urlsafe()] = opened.json()
    reply.set_cookie("login", cookie, httponly=True, samesite="strict")


@app.get("/account", response_class=HTMLResponse)
def account(login: Annotated[str, Cookie()] = "") -> str:
    session = logins.get(login, {"id": ""})
    check = stillyou.get("check?allow=unsure", headers={"Stillyou-Session": session["id"]})
    if check.status_code != 200:  # locked, expired, or the service is down
        raise HTTPException(401, "Please log in again.")
    data = f'data-session="{session["id"]}" data-token="{session["token"]}"'
    return f'<script src="{URL}/web/stillyou.js" {data}></script><h1>Your account</h1>'
