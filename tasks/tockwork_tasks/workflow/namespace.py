from tockwork_server.namespace import Namespace, Retention
from tockwork_tasks.workflow import history, recovery, tables, upgrade
from tockwork_tasks.workflow.engine import hooks, tries
from tockwork_tasks.workflow.events.dispatcher import Dispatcher
from tockwork_tasks.workflow.handlers import cleaning, looking, playing, steering, storing
from tockwork_tasks.workflow.hosts.down_nodes import DownNodeWatch
from tockwork_tasks.workflow.hosts.mover import Mover
from tockwork_tasks.workflow.hosts.probes import ProbeResponder
from tockwork_tasks.workflow.hosts.run_hosts import condemned_by_site
from tockwork_tasks.workflow.running.command_pool import CommandPoolLimits
from tockwork_tasks.workflow.running.job_types import job_types
from tockwork_tasks.workflow.running.login_cache import LoginCache
from tockwork_tasks.workflow.running.platform_jobs import platform_job_types
from tockwork_tasks.workflow.running.remote_cleaner import RemoteCleaner
from tockwork_tasks.workflow.running.site import SiteFile
from tockwork_tasks.workflow.running.timers import RunTimers
from tockwork_tasks.workflow.versions import DefinitionCache

namespace = Namespace(
    tries.ORIGIN,
    [storing, playing, steering, looking, cleaning],
    tables=tables.TABLES,
    services=[
        SiteFile,
        DefinitionCache,
        CommandPoolLimits,
        RunTimers,
        Dispatcher,
        ProbeResponder,
        LoginCache,
        RemoteCleaner,
    ],
    duties=[Mover, DownNodeWatch],
    job_types=lambda hub: [*job_types(hub), *platform_job_types(hub)],
    on_jobs=hooks.on_jobs,
    concurrent=True,
    on_restore=recovery.on_restore,
    on_clock=recovery.on_clock,
    retention=Retention(history.prune, [tables.tasks.c.job]),
    condemned=condemned_by_site,
    affected={"0.1.0": upgrade.affected},
)
