"""Settings and broadcasts that do not say who may see them, which are then for admins alone.

They stand in the results that 0.1.0 stored for jobs and for plans' steps.
"""

from tockwork_server.parts import Parts
from tockwork_server.privacy import HIDDEN, Record
from tockwork_server.roles import Caller


def screen(hub: Parts, caller: Caller, record: Record) -> Record | None:
    match record:
        case {"namespace": _, "setting": _, "value": _, "literal": _} if _is_unmarked(record):
            return {"value": HIDDEN}
        case {"settings": dict(settings), "families": _}:
            hidden = {
                name: each | {"value": HIDDEN}
                for name, each in settings.items()
                if _is_unmarked(each)
            }
            return {"settings": settings | hidden} if hidden else None
    return None


def _is_unmarked(setting: object) -> bool:
    return isinstance(setting, dict) and "value" in setting and "visible_to" not in setting
