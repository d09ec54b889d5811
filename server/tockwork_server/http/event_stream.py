"""`GET /events`: server-sent events."""

import time
from contextlib import aclosing, suppress

from aiohttp import web

from tockwork_server import events
from tockwork_server.errors import Invalid, Refusal, did_you_mean, quoted
from tockwork_server.http.gate import CALLER, HUB, authenticate

FEED = web.AppKey("feed", events.Feed)
KEEP_ALIVE = 10  # seconds of silence after which a comment is sent

_PARAMETERS = ("after", "kinds")
_HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store",
    "X-Accel-Buffering": "no",  # nginx would hold the events back
}


async def route(request: web.Request) -> web.StreamResponse:
    request[CALLER].require_unscoped("/events")
    for name in request.query.keys() - _PARAMETERS:
        hint = did_you_mean(name, _PARAMETERS) or " It takes after and kinds."
        raise Invalid(f"/events has no parameter {quoted(name)}.{hint}", field=name)
    after = _place(request)
    if after is None:
        after = await request.app[HUB].store.read(events.newest)
    response = web.StreamResponse(headers=_HEADERS)
    await response.prepare(request)
    with suppress(Refusal, ConnectionError):  # the token is revoked, or one side is going away
        await _stream(request, response, after)
    return response


async def _stream(request: web.Request, response: web.StreamResponse, after: int) -> None:
    hub, kinds = request.app[HUB], _kinds(request)
    # An id without data is no event, but tells a browser where to resume.
    await response.write(f": open\nid: {after}\n\n".encode())
    spoke = time.monotonic()
    async with aclosing(request.app[FEED].follow(hub.store, after)) as batches:
        async for batch in batches:
            await authenticate(hub, request)
            after = batch[-1].id if batch else after
            wanted = (event for event in batch if _is_wanted(event.kind, kinds))
            text = "".join(f"id: {event.id}\ndata: {event.json}\n\n" for event in wanted)
            if text or time.monotonic() - spoke >= KEEP_ALIVE:
                # This waits for a slow reader, so nothing piles up for it.
                await response.write((text or f": alive\nid: {after}\n\n").encode())
                spoke = time.monotonic()


def _place(request: web.Request) -> int | None:
    """The header comes first, since a browser that reconnects repeats the URL."""
    text = request.headers.get("Last-Event-ID") or request.query.get("after")
    if text is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise Invalid("'after' and Last-Event-ID take the id of an event, or 0.", field="after")
    return int(text)


def _kinds(request: web.Request) -> set[str]:
    listed = ",".join(request.query.getall("kinds", [])).lower().split(",")
    return {kind.strip().removesuffix(".*") for kind in listed} - {""}


def _is_wanted(kind: str, kinds: set[str]) -> bool:
    return not kinds or kind == events.RESET or kind in kinds or kind.partition(".")[0] in kinds
