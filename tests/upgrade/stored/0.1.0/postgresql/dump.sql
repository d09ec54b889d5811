SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alembic_version_clockwork (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.alembic_version_plan (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.alembic_version_server (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.alembic_version_workflow (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.attempts (
    job bigint NOT NULL,
    attempt integer NOT NULL,
    state text NOT NULL,
    node text COLLATE pg_catalog."C",
    started double precision,
    ended double precision,
    error text,
    exit_code integer
);
CREATE TABLE public.audit (
    id bigint NOT NULL,
    "time" double precision NOT NULL,
    caller text NOT NULL,
    role text NOT NULL,
    task text NOT NULL,
    subject text,
    args text NOT NULL
);
CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    notice bigint NOT NULL,
    notifier text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL,
    body text NOT NULL,
    state text NOT NULL,
    planned double precision NOT NULL,
    due double precision,
    tries integer NOT NULL,
    node text COLLATE pg_catalog."C",
    error text,
    ended double precision
);
CREATE SEQUENCE public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_id_seq OWNED BY public.deliveries.id;
CREATE TABLE public.events (
    id bigint NOT NULL,
    "time" double precision NOT NULL,
    kind text NOT NULL,
    data json NOT NULL
);
CREATE SEQUENCE public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;
CREATE TABLE public.first_results (
    task text NOT NULL COLLATE pg_catalog."C",
    caller text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    result json NOT NULL,
    "time" double precision NOT NULL
);
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    command text NOT NULL COLLATE pg_catalog."C",
    args json NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    priority integer NOT NULL,
    retries integer NOT NULL,
    retry_delay double precision NOT NULL,
    timeout double precision,
    only_on text COLLATE pg_catalog."C",
    transfer boolean,
    notify json,
    author text NOT NULL,
    role text NOT NULL,
    origin text COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    env json,
    created double precision NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    lane text COLLATE pg_catalog."C",
    not_before double precision,
    attempt integer NOT NULL,
    retried integer NOT NULL,
    node text COLLATE pg_catalog."C",
    holds_slot boolean,
    cancelled_by text,
    handle json,
    pending text,
    slurm_id text COLLATE pg_catalog."C",
    started double precision,
    ended double precision,
    result json,
    error text,
    exit_code integer
);
CREATE SEQUENCE public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;
CREATE TABLE public.log_blocks (
    job bigint NOT NULL,
    attempt integer NOT NULL,
    number integer NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.nodes (
    name text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL,
    state text NOT NULL,
    host text NOT NULL,
    url text,
    folder text NOT NULL,
    transient boolean NOT NULL,
    started double precision NOT NULL,
    up_since double precision NOT NULL,
    heard double precision,
    expires double precision,
    job_types json NOT NULL,
    configured json NOT NULL,
    overrides json NOT NULL,
    stop text,
    condemned text,
    strain text,
    readings json NOT NULL
);
CREATE TABLE public.notices (
    id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL,
    job bigint,
    count integer NOT NULL,
    first double precision NOT NULL,
    last double precision NOT NULL,
    acknowledged double precision
);
CREATE SEQUENCE public.notices_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notices_id_seq OWNED BY public.notices.id;
CREATE TABLE public.plan_documents (
    run bigint NOT NULL,
    document json NOT NULL
);
CREATE SEQUENCE public.plan_documents_run_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.plan_documents_run_seq OWNED BY public.plan_documents.run;
CREATE TABLE public.plan_items (
    run bigint NOT NULL,
    "position" integer NOT NULL,
    result json,
    error text
);
CREATE TABLE public.plan_runs (
    id bigint NOT NULL,
    name text COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    error text,
    atomic boolean NOT NULL,
    total integer NOT NULL,
    done integer NOT NULL,
    calls integer NOT NULL,
    characters bigint NOT NULL,
    author text NOT NULL,
    role text NOT NULL,
    started_by text NOT NULL,
    job bigint,
    ancestors json NOT NULL,
    quiet boolean NOT NULL,
    driver text NOT NULL,
    lease double precision NOT NULL,
    epoch integer NOT NULL,
    turn integer NOT NULL,
    created double precision NOT NULL,
    ended double precision
);
CREATE SEQUENCE public.plan_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.plan_runs_id_seq OWNED BY public.plan_runs.id;
CREATE TABLE public.plan_steps (
    run bigint NOT NULL,
    number integer NOT NULL,
    id text,
    task text NOT NULL,
    subject text,
    state text,
    error text,
    items_done integer NOT NULL,
    items_total integer,
    size integer NOT NULL,
    begun json,
    result json
);
CREATE TABLE public.plans (
    name text NOT NULL COLLATE pg_catalog."C",
    description text,
    total integer NOT NULL,
    author text NOT NULL,
    role text NOT NULL,
    updated double precision NOT NULL,
    document json NOT NULL
);
CREATE TABLE public.queues (
    name text NOT NULL COLLATE pg_catalog."C",
    "limit" integer NOT NULL
);
CREATE TABLE public.running_at_backup (
    job bigint NOT NULL
);
CREATE SEQUENCE public.running_at_backup_job_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.running_at_backup_job_seq OWNED BY public.running_at_backup.job;
CREATE TABLE public.runs (
    schedule bigint NOT NULL,
    number bigint NOT NULL,
    nominal double precision NOT NULL,
    reason text NOT NULL,
    outcome text NOT NULL,
    fired double precision NOT NULL,
    by_rule boolean,
    job bigint,
    ended double precision,
    count bigint NOT NULL,
    through double precision,
    note text,
    spare boolean
);
CREATE TABLE public.schedules (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL,
    zone text NOT NULL,
    anchor double precision NOT NULL,
    command text NOT NULL COLLATE pg_catalog."C",
    options json NOT NULL,
    author text NOT NULL,
    role text NOT NULL,
    while_busy text NOT NULL,
    missed text NOT NULL,
    at_most integer NOT NULL,
    jitter double precision NOT NULL,
    paused boolean NOT NULL,
    paused_until double precision,
    next double precision,
    due double precision,
    reached double precision NOT NULL,
    runs bigint NOT NULL,
    last bigint,
    failing boolean NOT NULL,
    fault text
);
CREATE SEQUENCE public.schedules_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.schedules_id_seq OWNED BY public.schedules.id;
CREATE TABLE public.shared_settings (
    node text NOT NULL COLLATE pg_catalog."C",
    notifiers json NOT NULL,
    retention_days double precision NOT NULL,
    seen double precision NOT NULL
);
CREATE TABLE public.tokens (
    digest text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    scope text,
    created double precision NOT NULL,
    revoked double precision
);
CREATE TABLE public.workflow_broadcast_history (
    id bigint NOT NULL,
    run bigint NOT NULL,
    "time" double precision NOT NULL,
    point bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    section text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    cycle text NOT NULL,
    value text NOT NULL,
    author text NOT NULL,
    role text NOT NULL,
    literal boolean NOT NULL,
    change text NOT NULL
);
CREATE SEQUENCE public.workflow_broadcast_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.workflow_broadcast_history_id_seq OWNED BY public.workflow_broadcast_history.id;
CREATE TABLE public.workflow_broadcasts (
    id bigint NOT NULL,
    run bigint NOT NULL,
    "time" double precision NOT NULL,
    point bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    section text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    cycle text NOT NULL,
    value text NOT NULL,
    author text NOT NULL,
    role text NOT NULL,
    literal boolean NOT NULL
);
CREATE SEQUENCE public.workflow_broadcasts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.workflow_broadcasts_id_seq OWNED BY public.workflow_broadcasts.id;
CREATE TABLE public.workflow_events (
    id bigint NOT NULL,
    run bigint NOT NULL,
    "time" double precision NOT NULL,
    event text NOT NULL,
    message text NOT NULL,
    task text,
    job bigint
);
CREATE SEQUENCE public.workflow_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.workflow_events_id_seq OWNED BY public.workflow_events.id;
CREATE TABLE public.workflow_files (
    version text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    executable boolean NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.workflow_outside_events (
    id bigint NOT NULL,
    run bigint NOT NULL,
    signature text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    point bigint
);
CREATE SEQUENCE public.workflow_outside_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.workflow_outside_events_id_seq OWNED BY public.workflow_outside_events.id;
CREATE TABLE public.workflow_owed (
    id bigint NOT NULL,
    run bigint NOT NULL,
    node text COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    "time" double precision NOT NULL,
    due double precision NOT NULL,
    tries integer NOT NULL,
    what json NOT NULL
);
CREATE SEQUENCE public.workflow_owed_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.workflow_owed_id_seq OWNED BY public.workflow_owed.id;
CREATE TABLE public.workflow_questions (
    id text NOT NULL COLLATE pg_catalog."C",
    node text NOT NULL COLLATE pg_catalog."C",
    asked double precision NOT NULL,
    question json NOT NULL,
    answer json
);
CREATE TABLE public.workflow_runs (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    uuid text NOT NULL,
    latest text NOT NULL COLLATE pg_catalog."C",
    version text NOT NULL COLLATE pg_catalog."C",
    anchor double precision,
    initial text NOT NULL,
    current boolean NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    reason text,
    stopping boolean NOT NULL,
    mode text NOT NULL,
    node text COLLATE pg_catalog."C",
    node_id text,
    epoch integer NOT NULL,
    root text,
    stranded text,
    stop_after bigint,
    stop_task text,
    hold_after bigint,
    base bigint,
    runahead bigint,
    horizon bigint,
    oldest_broadcast bigint,
    tally json NOT NULL,
    timers json,
    task_events json,
    mailed json,
    untold json,
    due double precision,
    behind boolean NOT NULL,
    started double precision,
    ended double precision
);
CREATE SEQUENCE public.workflow_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.workflow_runs_id_seq OWNED BY public.workflow_runs.id;
CREATE TABLE public.workflow_site_files (
    folder text NOT NULL COLLATE pg_catalog."C",
    node text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    refusal text,
    rendered text,
    turn integer NOT NULL
);
CREATE TABLE public.workflow_tasks (
    run bigint NOT NULL,
    point bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    cycle text NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    gate text COLLATE pg_catalog."C",
    turn double precision,
    spawned boolean NOT NULL,
    followed boolean NOT NULL,
    held boolean NOT NULL,
    forced boolean NOT NULL,
    late boolean NOT NULL,
    reach bigint NOT NULL,
    outputs json,
    progress json,
    granted json,
    missed json,
    triggers json,
    submits integer NOT NULL,
    tries integer NOT NULL,
    retried integer NOT NULL,
    resubmitted integer NOT NULL,
    retry_at double precision,
    due double precision,
    job bigint,
    heard integer NOT NULL,
    error text,
    started double precision,
    ended double precision
);
CREATE TABLE public.workflow_versions (
    version text NOT NULL COLLATE pg_catalog."C",
    workflow text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    author text NOT NULL,
    role text NOT NULL,
    floating boolean NOT NULL,
    vars json NOT NULL,
    definition json,
    rendered json
);
CREATE TABLE public.workflow_waits (
    run bigint NOT NULL,
    point bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    signature text NOT NULL COLLATE pg_catalog."C",
    call json,
    "interval" double precision,
    due double precision,
    error text
);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN id SET DEFAULT nextval('public.deliveries_id_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);
ALTER TABLE ONLY public.notices ALTER COLUMN id SET DEFAULT nextval('public.notices_id_seq'::regclass);
ALTER TABLE ONLY public.plan_documents ALTER COLUMN run SET DEFAULT nextval('public.plan_documents_run_seq'::regclass);
ALTER TABLE ONLY public.plan_runs ALTER COLUMN id SET DEFAULT nextval('public.plan_runs_id_seq'::regclass);
ALTER TABLE ONLY public.running_at_backup ALTER COLUMN job SET DEFAULT nextval('public.running_at_backup_job_seq'::regclass);
ALTER TABLE ONLY public.schedules ALTER COLUMN id SET DEFAULT nextval('public.schedules_id_seq'::regclass);
ALTER TABLE ONLY public.workflow_broadcast_history ALTER COLUMN id SET DEFAULT nextval('public.workflow_broadcast_history_id_seq'::regclass);
ALTER TABLE ONLY public.workflow_broadcasts ALTER COLUMN id SET DEFAULT nextval('public.workflow_broadcasts_id_seq'::regclass);
ALTER TABLE ONLY public.workflow_events ALTER COLUMN id SET DEFAULT nextval('public.workflow_events_id_seq'::regclass);
ALTER TABLE ONLY public.workflow_outside_events ALTER COLUMN id SET DEFAULT nextval('public.workflow_outside_events_id_seq'::regclass);
ALTER TABLE ONLY public.workflow_owed ALTER COLUMN id SET DEFAULT nextval('public.workflow_owed_id_seq'::regclass);
ALTER TABLE ONLY public.workflow_runs ALTER COLUMN id SET DEFAULT nextval('public.workflow_runs_id_seq'::regclass);
INSERT INTO public.alembic_version_clockwork VALUES ('0001');
INSERT INTO public.alembic_version_plan VALUES ('0001');
INSERT INTO public.alembic_version_server VALUES ('0001');
INSERT INTO public.alembic_version_workflow VALUES ('0001');
INSERT INTO public.attempts VALUES (5, 1, 'failed', 'hub', 1798708091.031971, 1798708091.0347755, 'It exited with status 1.', 1);
INSERT INTO public.audit VALUES (1, 1798708090.9727771, 'admin@hub', 'admin', 'queue.put', 'single', '{"name": "single", "limit": 1}');
INSERT INTO public.audit VALUES (2, 1798708090.9959078, 'admin@hub', 'admin', 'job.submit', '1', '{"command": "shell", "args": {"script": "echo process >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done; echo end; exit 7", "cwd": "@HOME@"}, "queue": "single"}');
INSERT INTO public.audit VALUES (3, 1798708091.0076482, 'admin@hub', 'admin', 'job.submit', '2', '{"command": "shell", "args": {"script": "echo queued >> ledger; ", "cwd": "@HOME@"}, "queue": "single", "idempotency_key": "once"}');
INSERT INTO public.audit VALUES (4, 1798708091.0152586, 'admin@hub', 'admin', 'job.submit', '3', '{"command": "double", "args": {"n": 21}}');
INSERT INTO public.audit VALUES (5, 1798708091.0227804, 'admin@hub', 'admin', 'job.submit', '4', '{"command": "shell", "args": {"script": "echo lost >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}');
INSERT INTO public.audit VALUES (6, 1798708091.0313299, 'admin@hub', 'admin', 'job.submit', '5', '{"command": "shell", "args": {"script": "echo retry >> ledger; [ \"$TOCKWORK_ATTEMPT\" = 2 ]", "cwd": "@HOME@"}, "retries": 1, "retry_delay": 600}');
INSERT INTO public.audit VALUES (7, 1798708091.0804806, 'admin@hub', 'admin', 'clockwork.put', 'Backup', '{"name": "Backup", "rule": "every 3 days", "zone": "Europe/Berlin", "command": "shell", "args": {"script": "echo schedule >> ledger; [ -e go ]", "cwd": "@HOME@"}}');
INSERT INTO public.audit VALUES (8, 1798708091.0893307, 'admin@hub', 'admin', 'clockwork.fire', 'Backup', '{"name": "Backup"}');
INSERT INTO public.audit VALUES (9, 1798708091.1155512, 'admin@hub', 'admin', 'clockwork.put', 'Tea', '{"name": "Tea", "rule": "in 10 minutes", "zone": "UTC", "command": "shell", "args": {"script": "echo tea >> ledger; ", "cwd": "@HOME@"}}');
INSERT INTO public.audit VALUES (10, 1798708091.1240892, 'admin@hub', 'admin', 'plan.put', 'Chores', '{"name": "Chores", "plan": {"steps": [{"id": "first", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.first.id}"}}, {"id": "second", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-2 >> ledger; ", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.second.id}"}}]}}');
INSERT INTO public.audit VALUES (11, 1798708091.136722, 'admin@hub', 'admin', 'plan.run', 'Chores', '{"name": "Chores"}');
INSERT INTO public.audit VALUES (12, 1798708091.1583824, 'admin@hub', 'admin', 'job.submit', '9', '{"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}');
INSERT INTO public.audit VALUES (13, 1798708091.19349, 'admin@hub', 'admin', 'workflow.put', 'forecast', '{"name": "forecast", "source": "\n[scheduler]\n    allow implicit tasks = True\n[scheduling]\n    cycling mode = integer\n    initial cycle point = 1\n    final cycle point = 2\n    [[graph]]\n        P1 = ''''''\n            publish[-P1] => fetch => model\n            model:half & model => publish\n        ''''''\n[runtime]\n    [[root]]\n        pre-script = cd \"$CYLC_WORKFLOW_RUN_DIR/../../..\" && echo \"$CYLC_TASK_ID\" >> ledger\n    [[model]]\n        script = echo $$; until [ -e go ]; do sleep 0.05; done; cylc message half\n        [[[outputs]]]\n            half = half\n    [[publish]]\n        script = echo \"$CYLC_TASK_CYCLE_POINT $COLOUR\" >> published\n        [[[environment]]]\n            COLOUR = red\n"}');
INSERT INTO public.audit VALUES (14, 1798708091.2109427, 'admin@hub', 'admin', 'workflow.play', 'forecast', '{"name": "forecast"}');
INSERT INTO public.audit VALUES (15, 1798708091.2468114, 'admin@hub', 'admin', 'broadcast.put', 'forecast', '{"workflow": "forecast", "points": ["2"], "settings": ["[environment]COLOUR=blue"]}');
INSERT INTO public.events VALUES (1, 1798708090.913096, 'node.changed', '{"name": "hub"}');
INSERT INTO public.events VALUES (2, 1798708090.9727771, 'queue.changed', '{"name": "single"}');
INSERT INTO public.events VALUES (3, 1798708090.9959078, 'job.queued', '{"id": 1}');
INSERT INTO public.events VALUES (4, 1798708090.9982045, 'job.started', '{"id": 1}');
INSERT INTO public.events VALUES (5, 1798708091.0076482, 'job.queued', '{"id": 2}');
INSERT INTO public.events VALUES (6, 1798708091.0152586, 'job.queued', '{"id": 3}');
INSERT INTO public.events VALUES (7, 1798708091.0157962, 'job.started', '{"id": 3}');
INSERT INTO public.events VALUES (8, 1798708091.0227804, 'job.queued', '{"id": 4}');
INSERT INTO public.events VALUES (9, 1798708091.0233772, 'job.started', '{"id": 4}');
INSERT INTO public.events VALUES (10, 1798708091.0313299, 'job.queued', '{"id": 5}');
INSERT INTO public.events VALUES (11, 1798708091.031971, 'job.started', '{"id": 5}');
INSERT INTO public.events VALUES (12, 1798708091.045156, 'job.queued', '{"id": 5}');
INSERT INTO public.events VALUES (13, 1798708091.0804806, 'schedule.changed', '{"name": "Backup"}');
INSERT INTO public.events VALUES (14, 1798708091.0893307, 'job.queued', '{"id": 6, "count": 1}');
INSERT INTO public.events VALUES (15, 1798708091.0893307, 'run.changed', '{"name": "Backup"}');
INSERT INTO public.events VALUES (16, 1798708091.0946512, 'job.started', '{"id": 6}');
INSERT INTO public.events VALUES (17, 1798708091.1006746, 'job.ended', '{"id": 6, "state": "failed"}');
INSERT INTO public.events VALUES (18, 1798708091.1006746, 'run.changed', '{"name": "Backup"}');
INSERT INTO public.events VALUES (19, 1798708091.1006746, 'inbox.posted', '{"id": 1}');
INSERT INTO public.events VALUES (20, 1798708091.1155512, 'schedule.changed', '{"name": "Tea"}');
INSERT INTO public.events VALUES (21, 1798708091.1240892, 'plan.changed', '{"name": "Chores"}');
INSERT INTO public.events VALUES (22, 1798708091.136722, 'plan.changed', '{"id": 1, "state": "running"}');
INSERT INTO public.events VALUES (23, 1798708091.1583824, 'job.queued', '{"id": 9}');
INSERT INTO public.events VALUES (24, 1798708091.1583824, 'plan.changed', '{"id": 1, "state": "running"}');
INSERT INTO public.events VALUES (25, 1798708091.162129, 'job.started', '{"id": 9}');
INSERT INTO public.events VALUES (26, 1798708091.19349, 'workflow.changed', '{"name": "forecast", "state": "new"}');
INSERT INTO public.events VALUES (27, 1798708091.2109427, 'job.queued', '{"id": 10, "count": 1}');
INSERT INTO public.events VALUES (28, 1798708091.2109427, 'workflow.changed', '{"name": "forecast", "state": "running"}');
INSERT INTO public.events VALUES (29, 1798708091.2294433, 'job.started', '{"id": 10}');
INSERT INTO public.events VALUES (30, 1798708091.2294433, 'workflow.changed', '{"name": "forecast", "state": "running"}');
INSERT INTO public.events VALUES (31, 1798708091.2468114, 'broadcast.changed', '{"workflow": "forecast"}');
INSERT INTO public.events VALUES (32, 1798708091.2468114, 'workflow.changed', '{"name": "forecast", "state": "running"}');
INSERT INTO public.events VALUES (33, 1798708091.2693446, 'job.ended', '{"id": 10, "state": "succeeded"}');
INSERT INTO public.events VALUES (34, 1798708091.2693446, 'job.queued', '{"id": 11, "count": 1}');
INSERT INTO public.events VALUES (35, 1798708091.2693446, 'workflow.changed', '{"name": "forecast", "state": "running"}');
INSERT INTO public.events VALUES (36, 1798708091.2818372, 'job.started', '{"id": 11}');
INSERT INTO public.events VALUES (37, 1798708091.2818372, 'workflow.changed', '{"name": "forecast", "state": "running"}');
INSERT INTO public.first_results VALUES ('job.submit', 'admin@hub', 'once', '{"id": 2, "command": "shell", "args": {"script": "echo queued >> ledger; ", "cwd": "@HOME@"}, "state": "queued", "pending": null, "attempt": 0, "node": null, "result": null, "error": null, "exit_code": null, "created": "2026-12-31T09:08:11.007+00:00", "started": null, "ended": null, "retry_at": null, "queue": "single", "priority": 0, "retries": 0, "timeout": null, "author": "admin@hub", "origin": null, "owner": null, "warnings": []}', 1798708091.0076482);
INSERT INTO public.jobs VALUES (1, 'shell', '{"script": "echo process >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done; echo end; exit 7", "cwd": "@HOME@"}', 'single', 0, 0, 2, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', NULL, NULL, NULL, 1798708090.9959078, 'running', NULL, NULL, 1, 0, 'hub', true, NULL, NULL, NULL, NULL, 1798708090.9982045, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs VALUES (2, 'shell', '{"script": "echo queued >> ledger; ", "cwd": "@HOME@"}', 'single', 0, 0, 2, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', NULL, NULL, NULL, 1798708091.0076482, 'queued', '["single", null, null, "shell"]', NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs VALUES (3, 'double', '{"n": 21}', 'default', 0, 0, 2, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', NULL, NULL, NULL, 1798708091.0152586, 'running', NULL, NULL, 1, 0, 'hub', true, NULL, NULL, NULL, NULL, 1798708091.0157962, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs VALUES (4, 'shell', '{"script": "echo lost >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}', 'default', 0, 0, 2, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', NULL, NULL, NULL, 1798708091.0227804, 'running', NULL, NULL, 1, 0, 'hub', true, NULL, NULL, NULL, NULL, 1798708091.0233772, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs VALUES (5, 'shell', '{"script": "echo retry >> ledger; [ \"$TOCKWORK_ATTEMPT\" = 2 ]", "cwd": "@HOME@"}', 'default', 0, 1, 600, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', NULL, NULL, NULL, 1798708091.0313299, 'queued', '["default", null, null, "shell"]', 1798708691.045156, 1, 1, 'hub', true, NULL, NULL, NULL, NULL, 1798708091.031971, NULL, NULL, 'It exited with status 1.', 1);
INSERT INTO public.jobs VALUES (6, 'shell', '{"script": "echo schedule >> ledger; [ -e go ]", "cwd": "@HOME@"}', 'default', 0, 0, 2, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', 'clockwork', 'Backup', '{"TOCKWORK_NOMINAL_TIME": "2026-12-31T10:08:11.089+01:00"}', 1798708091.0893307, 'failed', NULL, NULL, 1, 0, 'hub', true, NULL, NULL, NULL, NULL, 1798708091.0946512, 1798708091.0947757, NULL, 'It exited with status 1.', 1);
INSERT INTO public.jobs VALUES (9, 'shell', '{"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}', 'default', 0, 0, 2, NULL, NULL, NULL, NULL, 'admin@hub', 'admin', NULL, NULL, NULL, 1798708091.1583824, 'running', NULL, NULL, 1, 0, 'hub', true, NULL, NULL, NULL, NULL, 1798708091.162129, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs VALUES (10, 'workflow.script', '{"workflow": "forecast", "id": "1/fetch", "run": 1, "version": "d7c3047a9e2b4331b4cbd897234c772c", "folder": "@HOME@/workflows/forecast/run1-5b1b5664", "job": "1/fetch/01", "platform": "localhost"}', 'default', 0, 0, 2, NULL, 'hub', false, NULL, 'admin@hub', 'admin', 'workflow', 'forecast', '{"TOCKWORK_TOKEN": "tw_hJNYqz_jt-XPOamxMjIlAXxVyGWTiv5B48sjSU3z7ZI"}', 1798708091.2109427, 'succeeded', NULL, NULL, 1, 0, 'hub', true, NULL, NULL, NULL, NULL, 1798708091.2294433, 1798708091.2506335, NULL, NULL, 0);
INSERT INTO public.jobs VALUES (11, 'workflow.script', '{"workflow": "forecast", "id": "1/model", "run": 1, "version": "d7c3047a9e2b4331b4cbd897234c772c", "folder": "@HOME@/workflows/forecast/run1-5b1b5664", "job": "1/model/01", "platform": "localhost"}', 'default', 0, 0, 2, NULL, 'hub', false, NULL, 'admin@hub', 'admin', 'workflow', 'forecast', '{"TOCKWORK_TOKEN": "tw__JozgDc_m2QxJz-lmO9sSCJhaFJfBmk2bIb8rMdmf0Y"}', 1798708091.2693446, 'running', NULL, NULL, 1, 0, 'hub', true, NULL, '{"job_file": "#!/usr/bin/env bash\ntockwork_init_script() {\n:\n\n\n}\ntockwork_env_script() {\n:\n\n\n}\ntockwork_pre_script() {\n:\ncd \"$CYLC_WORKFLOW_RUN_DIR/../../..\" && echo \"$CYLC_TASK_ID\" >> ledger\n\n}\ntockwork_post_script() {\n:\n\n\n}\ntockwork_err_script() {\n:\n\n\n}\ntockwork_exit_script() {\n:\n\n\n}\ntockwork_script() {\n:\necho $$; until [ -e go ]; do sleep 0.05; done; cylc message half\n\n}\ntockwork_global_init_script() {\n:\n\n\n}\ntockwork_environment() {\n:\n\n\n}\ncylc__job_abort() { cylc message --severity=CRITICAL -- \"aborted: $1\"; exit 1; }\ncylc__job__wait_cylc_message_started() { :; }\nCYLC_TASK_MESSAGE_STARTED_PID=\nexport CYLC_VERSION=8.7.0\nexport CYLC_DEBUG=false\nexport CYLC_VERBOSE=false\nexport CYLC_UTC=False\nexport CYLC_CYCLING_MODE=integer\nexport CYLC_WORKFLOW_ID=forecast\nexport CYLC_WORKFLOW_NAME=forecast\nexport CYLC_WORKFLOW_NAME_BASE=forecast\nexport CYLC_WORKFLOW_UUID=5b1b5664-bddc-4946-b12f-076883f46755\nexport CYLC_WORKFLOW_HOST=localhost\nexport CYLC_WORKFLOW_INITIAL_CYCLE_POINT=1\nexport CYLC_WORKFLOW_FINAL_CYCLE_POINT=2\nexport CYLC_WORKFLOW_RUN_DIR=@HOME@/workflows/forecast/run1-5b1b5664\nexport CYLC_WORKFLOW_LOG_DIR=@HOME@/workflows/forecast/run1-5b1b5664/log/scheduler\nexport CYLC_WORKFLOW_SHARE_DIR=@HOME@/workflows/forecast/run1-5b1b5664/share\nexport CYLC_WORKFLOW_WORK_DIR=@HOME@/workflows/forecast/run1-5b1b5664/work\nexport CYLC_WORKFLOW_OWNER=\"${USER:-${LOGNAME:-$UID}}\"\ntockwork_shim=@HOME@/workflows/forecast/run1-5b1b5664/.tockwork/bin\nPATH=\"$tockwork_shim:$PATH\"\ntockwork_global_init_script\ntockwork_init_script\nset -euo pipefail\nexport CYLC_TASK_JOB=1/model/01\nexport CYLC_TASK_ID=1/model\nexport CYLC_TASK_NAME=model\nexport CYLC_TASK_CYCLE_POINT=1\nexport CYLC_TASK_NAMESPACE_HIERARCHY=''root model''\nexport CYLC_TASK_SUBMIT_NUMBER=1\nexport CYLC_TASK_TRY_NUMBER=1\nexport CYLC_TASK_FLOW_NUMBERS=1\nexport CYLC_TASK_COMMS_METHOD=http\nexport CYLC_TASK_LOG_DIR=@HOME@/workflows/forecast/run1-5b1b5664/log/job/1/model/01\nexport CYLC_TASK_LOG_ROOT=@HOME@/workflows/forecast/run1-5b1b5664/log/job/1/model/01/job\nexport CYLC_TASK_SHARE_CYCLE_DIR=@HOME@/workflows/forecast/run1-5b1b5664/share/cycle/1\nCYLC_TASK_WORK_DIR=\"$CYLC_WORKFLOW_WORK_DIR/$CYLC_TASK_ID\"\nexport CYLC_TASK_WORK_DIR\nexport CYLC_SUITE_NAME=\"$CYLC_WORKFLOW_ID\" CYLC_SUITE_DEF_PATH=\"$CYLC_WORKFLOW_RUN_DIR\" CYLC_SUITE_SHARE_PATH=\"$CYLC_WORKFLOW_SHARE_DIR\" CYLC_SUITE_INITIAL_CYCLE_TIME=\"$CYLC_WORKFLOW_INITIAL_CYCLE_POINT\" CYLC_SUITE_FINAL_CYCLE_TIME=\"$CYLC_WORKFLOW_FINAL_CYCLE_POINT\" CYLC_TASK_CYCLE_TIME=\"$CYLC_TASK_CYCLE_POINT\" CYLC_TASK_WORK_PATH=\"$CYLC_TASK_WORK_DIR\" CYLC_SUITE_HOST=\"$CYLC_WORKFLOW_HOST\" CYLC_SUITE_OWNER=\"$CYLC_WORKFLOW_OWNER\" CYLC_SUITE_UUID=\"$CYLC_WORKFLOW_UUID\" CYLC_SUITE_INITIAL_CYCLE_POINT=\"$CYLC_WORKFLOW_INITIAL_CYCLE_POINT\" CYLC_SUITE_FINAL_CYCLE_POINT=\"$CYLC_WORKFLOW_FINAL_CYCLE_POINT\" CYLC_SUITE_RUN_DIR=\"$CYLC_WORKFLOW_RUN_DIR\" CYLC_SUITE_LOG_DIR=\"$CYLC_WORKFLOW_LOG_DIR\" CYLC_SUITE_SHARE_DIR=\"$CYLC_WORKFLOW_SHARE_DIR\" CYLC_SUITE_WORK_DIR=\"$CYLC_WORKFLOW_WORK_DIR\"\nexport PATH=\"$CYLC_WORKFLOW_SHARE_DIR/bin:$CYLC_WORKFLOW_RUN_DIR/bin:$tockwork_shim:$PATH\"\nexport PYTHONPATH=\"$CYLC_WORKFLOW_SHARE_DIR/lib/python:$CYLC_WORKFLOW_RUN_DIR/lib/python:${PYTHONPATH:-}\"\nexport PYTHONUNBUFFERED=true\n[[ -d $CYLC_TASK_WORK_DIR && -d $CYLC_TASK_SHARE_CYCLE_DIR && -d $CYLC_TASK_LOG_DIR ]] ||\n    command -p mkdir -p \"$CYLC_TASK_WORK_DIR\" \"$CYLC_TASK_SHARE_CYCLE_DIR\" \"$CYLC_TASK_LOG_DIR\"\ncd \"$CYLC_TASK_WORK_DIR\"\ntockwork_env_script\ntockwork_environment\ntockwork_pre_script\ntockwork_script\ntockwork_post_script\n"}', NULL, NULL, 1798708091.2818372, NULL, NULL, NULL, NULL);
INSERT INTO public.nodes VALUES ('hub', 'd6db0edb86a947d1af6d44cac70f699a', 'up', 'example', 'http://127.0.0.1:44845', '@FOLDER_ID@', false, 1798708090.915004, 1798708090.915004, 1798708090.956312, 1798708100.956312, '["broadcast.cancel", "broadcast.clear", "broadcast.expire", "broadcast.put", "clockwork.backfill", "clockwork.delete", "clockwork.fire", "clockwork.pause", "clockwork.put", "clockwork.resume", "double", "inbox.ack", "job.cancel", "job.retry", "job.submit", "job.submit_many", "node.condemn", "node.forget", "node.restore", "node.settings", "node.stop", "noop", "notify", "plan.cancel", "plan.delete", "plan.put", "plan.resume", "plan.run", "queue.put", "shell", "token.revoke", "workflow.ask_platform", "workflow.delete", "workflow.ext_trigger", "workflow.hold", "workflow.hosted_script", "workflow.kill", "workflow.message", "workflow.pause", "workflow.play", "workflow.pretence", "workflow.put", "workflow.release", "workflow.reload", "workflow.remove", "workflow.script", "workflow.set", "workflow.slurm_script", "workflow.stop", "workflow.trigger"]', '{"run_schedules": true, "master": true, "kill_grace": 5, "stop_grace": 60, "transfer": false, "lease": 10, "lost_after": 300, "slots": 16}', '{}', NULL, NULL, NULL, '{"cpu_count": 2, "cpu_percent": 51.9, "getloadavg": [0.60498046875, 0.5126953125, 0.27587890625], "virtual_memory": {"total": 25282600960, "available": 24753229824, "percent": 2.1, "used": 529371136, "free": 23869509632, "active": 451002368, "inactive": 661647360, "buffers": 62308352, "cached": 1055756288, "shared": 40407040, "slab": 183590912}, "disk_usage": {"/": {"total": 270553174016, "used": 17391112192, "free": 83537227776, "percent": 17.2}}}');
INSERT INTO public.notices VALUES (1, 'schedule.failed', 'Backup', '''Backup'': The manual run of 2026-12-31T10:08:11.089+01:00 (job 6) failed. It exited with status 1.', 6, 1, 1798708091.1006746, 1798708091.1006746, NULL);
INSERT INTO public.plan_documents VALUES (1, '{"steps": [{"id": "first", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.first.id}"}}, {"id": "second", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-2 >> ledger; ", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.second.id}"}}], "vars": {}}');
INSERT INTO public.plan_runs VALUES (1, 'Chores', 'running', NULL, false, 4, 1, 1, 153, 'admin@hub', 'admin', 'admin@hub', NULL, '[]', false, 'd6db0edb86a947d1af6d44cac70f699a', 1798708111.136722, 0, 1, 1798708091.136722, NULL);
INSERT INTO public.plan_steps VALUES (1, 2, NULL, 'job.wait', NULL, NULL, NULL, 0, NULL, 0, NULL, NULL);
INSERT INTO public.plan_steps VALUES (1, 3, 'second', 'job.submit', NULL, NULL, NULL, 0, NULL, 0, NULL, NULL);
INSERT INTO public.plan_steps VALUES (1, 4, NULL, 'job.wait', NULL, NULL, NULL, 0, NULL, 0, NULL, NULL);
INSERT INTO public.plan_steps VALUES (1, 1, 'first', 'job.submit', NULL, 'succeeded', NULL, 0, NULL, 506, NULL, '{"id": 9, "command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}, "state": "queued", "pending": null, "attempt": 0, "node": null, "result": null, "error": null, "exit_code": null, "created": "2026-12-31T09:08:11.158+00:00", "started": null, "ended": null, "retry_at": null, "queue": "default", "priority": 0, "retries": 0, "timeout": null, "author": "admin@hub", "origin": null, "owner": null, "warnings": []}');
INSERT INTO public.plans VALUES ('Chores', NULL, 4, 'admin@hub', 'admin', 1798708091.1240892, '{"steps": [{"id": "first", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.first.id}"}}, {"id": "second", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-2 >> ledger; ", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.second.id}"}}]}');
INSERT INTO public.queues VALUES ('single', 1);
INSERT INTO public.runs VALUES (1, 1, 1798708091.0893307, 'manual', 'failed', 1798708091.0893307, NULL, 6, 1798708091.0947757, 1, NULL, NULL, NULL);
INSERT INTO public.schedules VALUES (1, 'Backup', 'every 3 days', 'Europe/Berlin', 1798708091, 'shell', '{"args": {"script": "echo schedule >> ledger; [ -e go ]", "cwd": "@HOME@"}, "queue": "default", "priority": 0, "retries": 0, "retry_delay": 2, "timeout": null, "node": null, "transfer": null, "notify": null}', 'admin@hub', 'admin', 'wait', 'all', 10, 0, false, NULL, 1798967291, 1798967291, 0, 1, 1, true, NULL);
INSERT INTO public.schedules VALUES (2, 'Tea', 'in 10 minutes', 'UTC', 1798708091, 'shell', '{"args": {"script": "echo tea >> ledger; ", "cwd": "@HOME@"}, "queue": "default", "priority": 0, "retries": 0, "retry_delay": 2, "timeout": null, "node": null, "transfer": null, "notify": null}', 'admin@hub', 'admin', 'wait', 'all', 10, 0, false, NULL, 1798708691, 1798708691, 0, 0, NULL, false, NULL);
INSERT INTO public.shared_settings VALUES ('hub', '[]', 30, 1798708090.9078271);
INSERT INTO public.tokens VALUES ('e56f0a12062609d9e07fa1c6d5c03232b6a9de78237b053d9e4b43bc7aafa3c8', 'admin@hub', 'admin', NULL, 1798708090.9217584, NULL);
INSERT INTO public.tokens VALUES ('f44742ce7f3a210fc9507a95091d66cc0cd45791b4428b6a51275b6cb7c26390', 'forecast//1/model', 'admin', 'forecast', 1798708091.2693446, NULL);
INSERT INTO public.workflow_broadcast_history VALUES (1, 1, 1798708091.2468114, 2, 'root', 'environment', 'COLOUR', '2', 'blue', 'admin@hub', 'admin', false, 'set');
INSERT INTO public.workflow_broadcasts VALUES (1, 1, 1798708091.2468114, 2, 'root', 'environment', 'COLOUR', '2', 'blue', 'admin@hub', 'admin', false);
INSERT INTO public.workflow_events VALUES (1, 1, 1798708091.2109427, 'startup', 'The run begins.', NULL, NULL);
INSERT INTO public.workflow_events VALUES (2, 1, 1798708091.2109427, 'submitted', 'Submitted as job 10.', '1/fetch', 10);
INSERT INTO public.workflow_events VALUES (3, 1, 1798708091.2294433, 'started', 'Started on hub.', '1/fetch', 10);
INSERT INTO public.workflow_events VALUES (4, 1, 1798708091.2693446, 'succeeded', 'It succeeded.', '1/fetch', 10);
INSERT INTO public.workflow_events VALUES (5, 1, 1798708091.2693446, 'submitted', 'Submitted as job 11.', '1/model', 11);
INSERT INTO public.workflow_events VALUES (6, 1, 1798708091.2818372, 'started', 'Started on hub.', '1/model', 11);
INSERT INTO public.workflow_files VALUES ('d7c3047a9e2b4331b4cbd897234c772c', 'flow.cylc', false, '\x0a5b7363686564756c65725d0a20202020616c6c6f7720696d706c69636974207461736b73203d20547275650a5b7363686564756c696e675d0a202020206379636c696e67206d6f6465203d20696e74656765720a20202020696e697469616c206379636c6520706f696e74203d20310a2020202066696e616c206379636c6520706f696e74203d20320a202020205b5b67726170685d5d0a20202020202020205031203d202727270a2020202020202020202020207075626c6973685b2d50315d203d3e206665746368203d3e206d6f64656c0a2020202020202020202020206d6f64656c3a68616c662026206d6f64656c203d3e207075626c6973680a20202020202020202727270a5b72756e74696d655d0a202020205b5b726f6f745d5d0a20202020202020207072652d736372697074203d20636420222443594c435f574f524b464c4f575f52554e5f4449522f2e2e2f2e2e2f2e2e22202626206563686f20222443594c435f5441534b5f494422203e3e206c65646765720a202020205b5b6d6f64656c5d5d0a2020202020202020736372697074203d206563686f2024243b20756e74696c205b202d6520676f205d3b20646f20736c65657020302e30353b20646f6e653b2063796c63206d6573736167652068616c660a20202020202020205b5b5b6f7574707574735d5d5d0a20202020202020202020202068616c66203d2068616c660a202020205b5b7075626c6973685d5d0a2020202020202020736372697074203d206563686f20222443594c435f5441534b5f4359434c455f504f494e542024434f4c4f555222203e3e207075626c69736865640a20202020202020205b5b5b656e7669726f6e6d656e745d5d5d0a202020202020202020202020434f4c4f5552203d207265640a');
INSERT INTO public.workflow_runs VALUES (1, 'forecast', 1, '5b1b5664-bddc-4946-b12f-076883f46755', 'd7c3047a9e2b4331b4cbd897234c772c', 'd7c3047a9e2b4331b4cbd897234c772c', NULL, '1', true, 'running', NULL, false, 'live', 'hub', 'd6db0edb86a947d1af6d44cac70f699a', 1, '@HOME@', NULL, NULL, NULL, NULL, 1, 2, NULL, 2, '{"job": {"default": 1}}', NULL, NULL, NULL, NULL, NULL, false, 1798708091.2109427, NULL);
INSERT INTO public.workflow_tasks VALUES (1, 1, 'fetch', '1', 'default', 'succeeded', NULL, 1798708091.2109427, true, true, false, false, false, 0, '["submitted", "started", "succeeded"]', NULL, NULL, NULL, NULL, 1, 1, 0, 0, NULL, NULL, 10, 0, NULL, 1798708091.2294433, 1798708091.2693446);
INSERT INTO public.workflow_tasks VALUES (1, 1, 'model', '1', 'default', 'running', 'job', 1798708091.2693446, true, true, false, false, false, 0, '["submitted", "started"]', NULL, NULL, NULL, NULL, 1, 1, 0, 0, NULL, NULL, 11, 0, NULL, 1798708091.2818372, NULL);
INSERT INTO public.workflow_versions VALUES ('d7c3047a9e2b4331b4cbd897234c772c', 'forecast', '600e61e1944b8855bb183a998fe1bdba34ea1e597fc6ae9e6f6d8660a6a20fc1', 'admin@hub', 'admin', false, '{}', NULL, '{"lines": ["", "[scheduler]", "    allow implicit tasks = True", "[scheduling]", "    cycling mode = integer", "    initial cycle point = 1", "    final cycle point = 2", "    [[graph]]", "        P1 = ''''''", "            publish[-P1] => fetch => model", "            model:half & model => publish", "        ''''''", "[runtime]", "    [[root]]", "        pre-script = cd \"$CYLC_WORKFLOW_RUN_DIR/../../..\" && echo \"$CYLC_TASK_ID\" >> ledger", "    [[model]]", "        script = echo $$; until [ -e go ]; do sleep 0.05; done; cylc message half", "        [[[outputs]]]", "            half = half", "    [[publish]]", "        script = echo \"$CYLC_TASK_CYCLE_POINT $COLOUR\" >> published", "        [[[environment]]]", "            COLOUR = red"], "origins": [["flow.cylc", 1, false], ["flow.cylc", 2, false], ["flow.cylc", 3, false], ["flow.cylc", 4, false], ["flow.cylc", 5, false], ["flow.cylc", 6, false], ["flow.cylc", 7, false], ["flow.cylc", 8, false], ["flow.cylc", 9, false], ["flow.cylc", 10, false], ["flow.cylc", 11, false], ["flow.cylc", 12, false], ["flow.cylc", 13, false], ["flow.cylc", 14, false], ["flow.cylc", 15, false], ["flow.cylc", 16, false], ["flow.cylc", 17, false], ["flow.cylc", 18, false], ["flow.cylc", 19, false], ["flow.cylc", 20, false], ["flow.cylc", 21, false], ["flow.cylc", 22, false], ["flow.cylc", 23, false]], "environment": {}, "warnings": [], "blockers": []}');
SELECT pg_catalog.setval('public.audit_id_seq', 15, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 1, false);
SELECT pg_catalog.setval('public.events_id_seq', 37, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 11, true);
SELECT pg_catalog.setval('public.notices_id_seq', 1, true);
SELECT pg_catalog.setval('public.plan_documents_run_seq', 1, false);
SELECT pg_catalog.setval('public.plan_runs_id_seq', 1, true);
SELECT pg_catalog.setval('public.running_at_backup_job_seq', 1, false);
SELECT pg_catalog.setval('public.schedules_id_seq', 2, true);
SELECT pg_catalog.setval('public.workflow_broadcast_history_id_seq', 1, true);
SELECT pg_catalog.setval('public.workflow_broadcasts_id_seq', 1, true);
SELECT pg_catalog.setval('public.workflow_events_id_seq', 6, true);
SELECT pg_catalog.setval('public.workflow_outside_events_id_seq', 1, false);
SELECT pg_catalog.setval('public.workflow_owed_id_seq', 1, false);
SELECT pg_catalog.setval('public.workflow_runs_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version_clockwork
    ADD CONSTRAINT alembic_version_clockwork_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.alembic_version_plan
    ADD CONSTRAINT alembic_version_plan_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.alembic_version_server
    ADD CONSTRAINT alembic_version_server_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.alembic_version_workflow
    ADD CONSTRAINT alembic_version_workflow_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (job, attempt);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.first_results
    ADD CONSTRAINT first_results_pkey PRIMARY KEY (task, caller, key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.log_blocks
    ADD CONSTRAINT log_blocks_pkey PRIMARY KEY (job, attempt, number);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.plan_documents
    ADD CONSTRAINT plan_documents_pkey PRIMARY KEY (run);
ALTER TABLE ONLY public.plan_items
    ADD CONSTRAINT plan_items_pkey PRIMARY KEY (run, "position");
ALTER TABLE ONLY public.plan_runs
    ADD CONSTRAINT plan_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.plan_steps
    ADD CONSTRAINT plan_steps_pkey PRIMARY KEY (run, number);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.running_at_backup
    ADD CONSTRAINT running_at_backup_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (schedule, number);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shared_settings
    ADD CONSTRAINT shared_settings_pkey PRIMARY KEY (node);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.workflow_broadcast_history
    ADD CONSTRAINT workflow_broadcast_history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workflow_broadcasts
    ADD CONSTRAINT workflow_broadcasts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workflow_files
    ADD CONSTRAINT workflow_files_pkey PRIMARY KEY (version, path);
ALTER TABLE ONLY public.workflow_outside_events
    ADD CONSTRAINT workflow_outside_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workflow_owed
    ADD CONSTRAINT workflow_owed_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workflow_questions
    ADD CONSTRAINT workflow_questions_pkey PRIMARY KEY (id, node);
ALTER TABLE ONLY public.workflow_runs
    ADD CONSTRAINT workflow_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workflow_site_files
    ADD CONSTRAINT workflow_site_files_pkey PRIMARY KEY (folder);
ALTER TABLE ONLY public.workflow_tasks
    ADD CONSTRAINT workflow_tasks_pkey PRIMARY KEY (run, point, name);
ALTER TABLE ONLY public.workflow_versions
    ADD CONSTRAINT workflow_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.workflow_waits
    ADD CONSTRAINT workflow_waits_pkey PRIMARY KEY (run, point, name, label);
CREATE INDEX deliveries_by_notice ON public.deliveries USING btree (notice, notifier, id);
CREATE INDEX deliveries_owed ON public.deliveries USING btree (notifier, due, id) WHERE (due IS NOT NULL);
CREATE INDEX ix_audit_time ON public.audit USING btree ("time");
CREATE INDEX ix_deliveries_ended ON public.deliveries USING btree (ended);
CREATE INDEX ix_first_results_time ON public.first_results USING btree ("time");
CREATE INDEX ix_notices_acknowledged ON public.notices USING btree (acknowledged);
CREATE INDEX ix_plan_runs_ended ON public.plan_runs USING btree (ended);
CREATE INDEX ix_tokens_name ON public.tokens USING btree (name);
CREATE INDEX ix_tokens_revoked ON public.tokens USING btree (revoked);
CREATE INDEX ix_workflow_versions_workflow ON public.workflow_versions USING btree (workflow);
CREATE INDEX jobs_by_state ON public.jobs USING btree (state, id, command, queue, origin, owner, node, only_on);
CREATE INDEX jobs_delayed ON public.jobs USING btree (not_before) WHERE (not_before IS NOT NULL);
CREATE INDEX jobs_ended ON public.jobs USING btree (ended) WHERE (ended IS NOT NULL);
CREATE INDEX jobs_ready ON public.jobs USING btree (lane, priority DESC, id) WHERE ((lane IS NOT NULL) AND (not_before IS NULL));
CREATE INDEX notices_unread ON public.notices USING btree (kind, subject) WHERE (acknowledged IS NULL);
CREATE INDEX plan_runs_by_name ON public.plan_runs USING btree (name, id);
CREATE INDEX plan_runs_by_state ON public.plan_runs USING btree (state, id);
CREATE INDEX runs_by_job ON public.runs USING btree (job);
CREATE UNIQUE INDEX runs_once ON public.runs USING btree (schedule, nominal, by_rule);
CREATE INDEX runs_open ON public.runs USING btree (schedule, outcome, number) WHERE (ended IS NULL);
CREATE INDEX runs_spare ON public.runs USING btree (ended) WHERE (spare IS NOT NULL);
CREATE INDEX schedules_by_due ON public.schedules USING btree (due);
CREATE UNIQUE INDEX schedules_by_name ON public.schedules USING btree (name);
CREATE INDEX workflow_broadcast_history_by_run ON public.workflow_broadcast_history USING btree (run, id);
CREATE INDEX workflow_broadcasts_by_run ON public.workflow_broadcasts USING btree (run, id);
CREATE UNIQUE INDEX workflow_broadcasts_key ON public.workflow_broadcasts USING btree (run, point, namespace, section, item);
CREATE INDEX workflow_events_by_run ON public.workflow_events USING btree (run, id);
CREATE INDEX workflow_gates ON public.workflow_tasks USING btree (run, gate, queue, turn, point, name) WHERE (gate IS NOT NULL);
CREATE INDEX workflow_outside_events_by_point ON public.workflow_outside_events USING btree (run, point, signature);
CREATE INDEX workflow_owed_by_run ON public.workflow_owed USING btree (run, kind, id);
CREATE INDEX workflow_owed_due ON public.workflow_owed USING btree (due);
CREATE INDEX workflow_pool ON public.workflow_tasks USING btree (run, point) WHERE (gate IS NOT NULL);
CREATE UNIQUE INDEX workflow_runs_by_name ON public.workflow_runs USING btree (name, number);
CREATE INDEX workflow_runs_by_state ON public.workflow_runs USING btree (state);
CREATE INDEX workflow_runs_due ON public.workflow_runs USING btree (due) WHERE (due IS NOT NULL);
CREATE INDEX workflow_tasks_by_job ON public.workflow_tasks USING btree (job) WHERE (job IS NOT NULL);
CREATE INDEX workflow_tasks_due ON public.workflow_tasks USING btree (run, due) WHERE (due IS NOT NULL);
CREATE INDEX workflow_waits_by_signature ON public.workflow_waits USING btree (run, signature);
CREATE INDEX workflow_waits_due ON public.workflow_waits USING btree (run, due);
ALTER TABLE ONLY public.log_blocks
    ADD CONSTRAINT log_blocks_job_fkey FOREIGN KEY (job) REFERENCES public.jobs(id) ON DELETE CASCADE;
