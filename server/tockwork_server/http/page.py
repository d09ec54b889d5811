"""The routes of the web page: its files, and signing in and out."""

from pathlib import Path

from aiohttp import web

from tockwork_server.errors import Forbidden
from tockwork_server.http import sessions
from tockwork_server.http.gate import CALLER, HUB, bearer_token, json_response, public

_FILES = web.AppKey("page_files", dict[str, Path])
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def mount(folder: Path, app: web.Application) -> None:
    """Serve `index.html` at /, and the folder's other files under /page/."""
    found = (path for path in folder.rglob("*") if path.suffix in _TYPES)
    app[_FILES] = {path.relative_to(folder).as_posix(): path for path in found}
    app.router.add_get("/", _file)
    app.router.add_get("/page/{name:.+}", _file)
    app.router.add_post("/session/code", _new_code)
    app.router.add_post("/session", _sign_in)
    app.router.add_post("/session/join", _join)
    app.router.add_get("/session", _who)
    app.router.add_delete("/session", _sign_out)


@public
async def _file(request: web.Request) -> web.FileResponse:
    path = request.app[_FILES].get(request.match_info.get("name", "index.html"))
    if path is None:
        raise web.HTTPNotFound
    kind = f"{_TYPES[path.suffix]}; charset=utf-8"
    return web.FileResponse(path, headers=_HEADERS | {"Content-Type": kind})


async def _new_code(request: web.Request) -> web.Response:
    caller, token = request[CALLER], bearer_token(request)
    caller.require_unscoped("the web page")
    if caller.in_job:
        raise Forbidden("Only a person signs in, and never a job.", code="needs_a_person")
    if token is None:
        raise Forbidden("A session cannot start another. Send a token.")
    code = sessions.new_code(request.app[HUB], token, caller.role)
    return json_response({"result": {"code": code}})


@public
async def _sign_in(request: web.Request) -> web.Response:
    hub = request.app[HUB]
    halves = await sessions.begin(hub, request.headers.get("Tockwork-Code", ""))
    sessions.end(hub, request)  # the one whose cookie this replaces
    return _with_cookie(request, halves)


@public
async def _join(request: web.Request) -> web.Response:
    return _with_cookie(request, await sessions.join(request.app[HUB], request))


def _with_cookie(request: web.Request, halves: sessions.Halves) -> web.Response:
    response = json_response({"result": {"key": halves.key}})
    response.set_cookie(
        sessions.cookie_name(request),
        halves.cookie,
        max_age=sessions.SESSION_SECONDS,
        httponly=True,
        samesite="Strict",
        secure=request.secure or request.headers.get("Origin", "").startswith("https:"),
    )
    return response


async def _who(request: web.Request) -> web.Response:
    caller = request[CALLER]
    response = json_response({"result": {"name": caller.name, "role": caller.role}})
    response.headers["Cache-Control"] = "no-store"
    return response


@public
async def _sign_out(request: web.Request) -> web.Response:
    sessions.end(request.app[HUB], request)
    response = json_response({"result": {}})
    response.del_cookie(sessions.cookie_name(request))
    return response
