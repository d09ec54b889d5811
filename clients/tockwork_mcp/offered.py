"""Which tasks are tools, and what is said of them. Every chat pays for this text before it begins."""

# Each with the options that it shows. It takes the others too, and task_describe gives them.
TOOLS = {
    "clockwork.put": (
        *("rule", "command", "args", "zone", "while_busy", "missed"),
        *("retries", "timeout", "notify", "notify_on", "success_within"),
    ),
    "clockwork.preview": ("rule", "zone"),
    "clockwork.list": ("search", "cursor"),
    "clockwork.upcoming": ("hours",),
    "clockwork.why": (),
    "clockwork.fire": (),
    "clockwork.skip": ("time",),
    "clockwork.pause": ("until",),
    "clockwork.resume": (),
    "clockwork.delete": (),
    "job.types": ("cursor",),
    "job.submit": ("args", "at", "retries", "timeout"),
    "job.wait": (),
    "job.list": ("state", "since", "until", "search", "cursor"),
    "job.log": ("offset",),
    "inbox.list": ("all", "cursor"),
    "inbox.ack": ("ids", "all"),
    "workflow.list": ("cursor",),
    "workflow.tasks": ("state", "point", "task", "active", "cursor"),
    "workflow.why": ("id",),
    "broadcast.put": ("settings", "points", "namespaces"),
    "plan.propose": (),
}

# In place of the task reference's words, where another tool says it already or a chat has no use for it.
SHORTER = {
    ("clockwork.put", "args"): "The job type's arguments.",
    ("clockwork.put", "command"): "A job type from job_types.",
    ("clockwork.preview", "rule"): "As for clockwork_put.",
    ("clockwork.preview", "zone"): "As for clockwork_put.",
    ("job.submit", "at"): "To start later: a time, or such as 'in 20 minutes'.",
    ("job.submit", "command"): "A job type from job_types.",
    ("job.list", "search"): "Text in its type, schedule, workflow, error or arguments.",
}
