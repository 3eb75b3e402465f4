"""The command, the example app and the documented nginx set-up, each run for real."""

import re
import runpy
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import httpx2 as httpx
from real_data import missing
from service.harness import Api, client_of, command, served, signal_of, sqlite_only, theft, wait_for
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from stillyou.service.demo import self_signed

ROOT = Path(__file__).parents[2]


def test_serve_speaks_https_and_logs_no_name_token_or_sample(run, tmp_path):
    store, cert = tmp_path / "store.db", tmp_path / "cert.pem"
    cert.write_bytes(self_signed("127.0.0.1"))
    key = run("keys", "create", "--store", store).out.strip()
    trusting = ssl.create_default_context(cafile=cert)
    with (
        command("--store", store, "--cert", cert) as server,
        client_of(server.url, verify=trusting) as client,
    ):
        api = Api(client, key)
        api.enroll("Annabel")
        session, batch = api.open("Annabel"), signal_of(theft().pieces[0])
        assert api.send(session, 0, theft().pieces[0]).json()["counted"]
        path = f"/v1/sessions/{session['id']}/sensor-logger?token={session['token']}"
        assert client.post(path, json=batch).status_code == 422
        api.ok("DELETE", "people/Annabel")
        printed = server.stop()
    assert server.url.startswith("https://") and server.popen.returncode == 0
    for secret in key, session["token"], "Annabel", str(batch["gait"]["x"][0])[:8]:
        assert secret not in printed


def test_serve_names_what_is_wrong_with_its_options(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, cause in [
            (["--port", taken.getsockname()[1]], "cannot listen"),
            (["--cert", tmp_path / "absent.pem"], "certificate"),
            (["--cert-key", tmp_path / "key.pem"], "--cert"),
            (["--origin", "example.com"], "origin"),
        ]:
            ran = run("serve", "--store", tmp_path / "store.db", *options)
            assert ran.code == 2 and cause in ran.err


@sqlite_only
def test_the_example_app_shows_its_page_until_a_stranger_is_locked_out(api, monkeypatch):
    example = ROOT / "examples/protected_app.py"
    assert len(example.read_text().splitlines()) < 40
    api.enroll()
    with served(api.client.app) as url, client_of(url) as api.client:
        for name, value in {"URL": url, "API_KEY": api.key}.items():
            monkeypatch.setenv(f"STILLYOU_{name}", value)
        monkeypatch.setenv("APP_PASSWORD", "sesame")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        browser = TestClient(runpy.run_path(str(example))["app"])

        def log_in(password):
            browser.post("/login", json={"name": "ann", "password": password})
            return browser.get("/account")

        assert log_in("guess").status_code == 401
        tag = re.search(r'data-session="(.+?)" data-token="(.+?)"', log_in("sesame").text)
        session = {"id": tag[1], "token": tag[2], "viewer_token": None}
        api.stream(session, stop=theft().owners_pieces)
        assert browser.get("/account").status_code == 200
        api.stream(session, start=theft().owners_pieces)
        assert browser.get("/account").status_code == 401
        assert log_in("sesame").status_code == 200


@sqlite_only
def test_nginx_guards_a_page_as_documented(api, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        missing("nginx is not installed")

    async def bank(scope, receive, send):
        if scope["type"] == "http":
            person = dict(scope["headers"])[b"stillyou-person"]
            await PlainTextResponse(person)(scope, receive, send)

    api.enroll()
    documented = re.search(r"```nginx\n(.+?)```", (ROOT / "docs/service.md").read_text(), re.S)[1]
    with served(api.client.app) as url, client_of(url) as api.client, served(bank) as bank_url:
        for example, real in {"8000": url, "8080": bank_url}.items():
            documented = documented.replace(f"http://127.0.0.1:{example}/", f"{real}/")
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {} http { access_log off; "
            + "".join(f"{kind}_temp_path {kind}; " for kind in kinds)
            + f"server {{ listen unix:{tmp_path}/s; {documented.replace('API_KEY', api.key)} }} }}"
        )
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_for((tmp_path / "s").exists)
                transport = httpx.HTTPTransport(uds=str(tmp_path / "s"))
                browser, session = client_of("http://bank", transport=transport), api.trusted()
                assert browser.get("/transfer/").status_code == 401
                browser.cookies["stillyou"] = session["id"]
                forged = {"Stillyou-Person": "bob"}
                assert browser.get("/transfer/", headers=forged).text == "ann"
                assert browser.post("/transfer/", content="amount=1").status_code == 200
                api.stream(session, start=theft().owners_pieces)
                challenge = browser.get("/transfer/").headers["WWW-Authenticate"]
                assert "insufficient_user_authentication" in challenge
            finally:
                proxy.terminate()
