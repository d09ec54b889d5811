"""Making room for a node's slots within the process's limit of open files."""

import logging
import resource
from contextlib import suppress

log = logging.getLogger(__name__)

PER_SLOT = 2  # a running job's, and an idle Python worker's
OTHERS = 512  # the store and the callers; at most half of the limit


def room_for(slots: int) -> int:
    """Raise the limit as far as these slots need, and give how many fit. Jobs inherit the limit."""
    limit, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = slots * PER_SLOT + OTHERS
    if limit == resource.RLIM_INFINITY or limit >= needed:
        return slots
    wanted = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    with suppress(OSError, ValueError):  # macOS has a ceiling of its own
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        limit = wanted
    fitting = (limit - min(OTHERS, limit // 2)) // PER_SLOT
    if fitting < slots:
        log.warning(
            "This node has %d slots and not %d, since it may open only %d files. Raise that hard "
            "limit to %d, as with LimitNOFILE under systemd.",
            *(fitting, slots, limit, needed),
        )
    return min(fitting, slots)
