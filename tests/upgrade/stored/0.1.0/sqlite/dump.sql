BEGIN TRANSACTION;
CREATE TABLE alembic_version_clockwork (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_clockwork_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version_clockwork" VALUES('0001');
CREATE TABLE alembic_version_plan (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_plan_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version_plan" VALUES('0001');
CREATE TABLE alembic_version_server (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_server_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version_server" VALUES('0001');
CREATE TABLE alembic_version_workflow (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_workflow_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version_workflow" VALUES('0001');
CREATE TABLE attempts (
	job INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	node TEXT, 
	started DOUBLE, 
	ended DOUBLE, 
	error TEXT, 
	exit_code INTEGER, 
	PRIMARY KEY (job, attempt)
);
INSERT INTO "attempts" VALUES(5,1,'failed','hub',1.79870808872193789482e+09,1.79870808872677564621e+09,'It exited with status 1.',1);
CREATE TABLE audit (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	caller TEXT NOT NULL, 
	role TEXT NOT NULL, 
	task TEXT NOT NULL, 
	subject TEXT, 
	args TEXT NOT NULL
);
INSERT INTO "audit" VALUES(1,1.79870808869430446625e+09,'admin','admin','queue.put','single','{"name": "single", "limit": 1}');
INSERT INTO "audit" VALUES(2,1.7987080886997563839e+09,'admin','admin','job.submit','1','{"command": "shell", "args": {"script": "echo process >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done; echo end; exit 7", "cwd": "@HOME@"}, "queue": "single"}');
INSERT INTO "audit" VALUES(3,1.79870808870779776573e+09,'admin','admin','job.submit','2','{"command": "shell", "args": {"script": "echo queued >> ledger; ", "cwd": "@HOME@"}, "queue": "single", "idempotency_key": "once"}');
INSERT INTO "audit" VALUES(4,1.79870808871205449104e+09,'admin','admin','job.submit','3','{"command": "double", "args": {"n": 21}}');
INSERT INTO "audit" VALUES(5,1.79870808871682429314e+09,'admin','admin','job.submit','4','{"command": "shell", "args": {"script": "echo lost >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}');
INSERT INTO "audit" VALUES(6,1.79870808872174358368e+09,'admin','admin','job.submit','5','{"command": "shell", "args": {"script": "echo retry >> ledger; [ \"$TOCKWORK_ATTEMPT\" = 2 ]", "cwd": "@HOME@"}, "retries": 1, "retry_delay": 600}');
INSERT INTO "audit" VALUES(7,1.79870808876021432877e+09,'admin','admin','clockwork.put','Backup','{"name": "Backup", "rule": "every 3 days", "zone": "Europe/Berlin", "command": "shell", "args": {"script": "echo schedule >> ledger; [ -e go ]", "cwd": "@HOME@"}}');
INSERT INTO "audit" VALUES(8,1.79870808876630616188e+09,'admin','admin','clockwork.fire','Backup','{"name": "Backup"}');
INSERT INTO "audit" VALUES(9,1.7987080887841989994e+09,'admin','admin','clockwork.put','Tea','{"name": "Tea", "rule": "in 10 minutes", "zone": "UTC", "command": "shell", "args": {"script": "echo tea >> ledger; ", "cwd": "@HOME@"}}');
INSERT INTO "audit" VALUES(10,1.79870808878961920738e+09,'admin','admin','plan.put','Chores','{"name": "Chores", "plan": {"steps": [{"id": "first", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.first.id}"}}, {"id": "second", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-2 >> ledger; ", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.second.id}"}}]}}');
INSERT INTO "audit" VALUES(11,1.79870808879661870003e+09,'admin','admin','plan.run','Chores','{"name": "Chores"}');
INSERT INTO "audit" VALUES(12,1.79870808880666613579e+09,'admin','admin','job.submit','7','{"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}');
INSERT INTO "audit" VALUES(13,1.79870808882208275795e+09,'admin','admin','workflow.put','forecast','{"name": "forecast", "source": "\n[scheduler]\n    allow implicit tasks = True\n[scheduling]\n    cycling mode = integer\n    initial cycle point = 1\n    final cycle point = 2\n    [[graph]]\n        P1 = ''''''\n            publish[-P1] => fetch => model\n            model:half & model => publish\n        ''''''\n[runtime]\n    [[root]]\n        pre-script = cd \"$CYLC_WORKFLOW_RUN_DIR/../../..\" && echo \"$CYLC_TASK_ID\" >> ledger\n    [[model]]\n        script = echo $$; until [ -e go ]; do sleep 0.05; done; cylc message half\n        [[[outputs]]]\n            half = half\n    [[publish]]\n        script = echo \"$CYLC_TASK_CYCLE_POINT $COLOUR\" >> published\n        [[[environment]]]\n            COLOUR = red\n"}');
INSERT INTO "audit" VALUES(14,1.7987080888326420784e+09,'admin','admin','workflow.play','forecast','{"name": "forecast"}');
INSERT INTO "audit" VALUES(15,1.79870808885070037842e+09,'admin','admin','broadcast.put','forecast','{"workflow": "forecast", "points": ["2"], "settings": ["[environment]COLOUR=blue"]}');
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	notice INTEGER NOT NULL, 
	notifier TEXT NOT NULL, 
	title TEXT NOT NULL, 
	body TEXT NOT NULL, 
	state TEXT NOT NULL, 
	planned DOUBLE NOT NULL, 
	due DOUBLE, 
	tries INTEGER NOT NULL, 
	node TEXT, 
	error TEXT, 
	ended DOUBLE
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	data TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.79870808865885782242e+09,'node.changed','{"name": "hub"}');
INSERT INTO "events" VALUES(2,1.79870808869430446625e+09,'queue.changed','{"name": "single"}');
INSERT INTO "events" VALUES(3,1.7987080886997563839e+09,'job.queued','{"id": 1}');
INSERT INTO "events" VALUES(4,1.79870808870103621483e+09,'job.started','{"id": 1}');
INSERT INTO "events" VALUES(5,1.79870808870779776573e+09,'job.queued','{"id": 2}');
INSERT INTO "events" VALUES(6,1.79870808871205449104e+09,'job.queued','{"id": 3}');
INSERT INTO "events" VALUES(7,1.79870808871221733093e+09,'job.started','{"id": 3}');
INSERT INTO "events" VALUES(8,1.79870808871682429314e+09,'job.queued','{"id": 4}');
INSERT INTO "events" VALUES(9,1.79870808871700787544e+09,'job.started','{"id": 4}');
INSERT INTO "events" VALUES(10,1.79870808872174358368e+09,'job.queued','{"id": 5}');
INSERT INTO "events" VALUES(11,1.79870808872193789482e+09,'job.started','{"id": 5}');
INSERT INTO "events" VALUES(12,1.79870808873144674301e+09,'job.queued','{"id": 5}');
INSERT INTO "events" VALUES(13,1.79870808876021432877e+09,'schedule.changed','{"name": "Backup"}');
INSERT INTO "events" VALUES(14,1.79870808876630616188e+09,'job.queued','{"id": 6, "count": 1}');
INSERT INTO "events" VALUES(15,1.79870808876630616188e+09,'run.changed','{"name": "Backup"}');
INSERT INTO "events" VALUES(16,1.79870808876921749115e+09,'job.started','{"id": 6}');
INSERT INTO "events" VALUES(17,1.79870808877413749695e+09,'job.ended','{"id": 6, "state": "failed"}');
INSERT INTO "events" VALUES(18,1.79870808877413749695e+09,'run.changed','{"name": "Backup"}');
INSERT INTO "events" VALUES(19,1.79870808877413749695e+09,'inbox.posted','{"id": 1}');
INSERT INTO "events" VALUES(20,1.7987080887841989994e+09,'schedule.changed','{"name": "Tea"}');
INSERT INTO "events" VALUES(21,1.79870808878961920738e+09,'plan.changed','{"name": "Chores"}');
INSERT INTO "events" VALUES(22,1.79870808879661870003e+09,'plan.changed','{"id": 1, "state": "running"}');
INSERT INTO "events" VALUES(23,1.79870808880666613579e+09,'job.queued','{"id": 7}');
INSERT INTO "events" VALUES(24,1.79870808880666613579e+09,'plan.changed','{"id": 1, "state": "running"}');
INSERT INTO "events" VALUES(25,1.79870808880808830261e+09,'job.started','{"id": 7}');
INSERT INTO "events" VALUES(26,1.79870808882208275795e+09,'workflow.changed','{"name": "forecast", "state": "new"}');
INSERT INTO "events" VALUES(27,1.7987080888326420784e+09,'job.queued','{"id": 8, "count": 1}');
INSERT INTO "events" VALUES(28,1.7987080888326420784e+09,'workflow.changed','{"name": "forecast", "state": "running"}');
INSERT INTO "events" VALUES(29,1.79870808884216427803e+09,'job.started','{"id": 8}');
INSERT INTO "events" VALUES(30,1.79870808884216427803e+09,'workflow.changed','{"name": "forecast", "state": "running"}');
INSERT INTO "events" VALUES(31,1.79870808885070037842e+09,'broadcast.changed','{"workflow": "forecast"}');
INSERT INTO "events" VALUES(32,1.79870808885070037842e+09,'workflow.changed','{"name": "forecast", "state": "running"}');
INSERT INTO "events" VALUES(33,1.79870808886504721642e+09,'job.ended','{"id": 8, "state": "succeeded"}');
INSERT INTO "events" VALUES(34,1.79870808886504721642e+09,'job.queued','{"id": 9, "count": 1}');
INSERT INTO "events" VALUES(35,1.79870808886504721642e+09,'workflow.changed','{"name": "forecast", "state": "running"}');
INSERT INTO "events" VALUES(36,1.7987080888729467392e+09,'job.started','{"id": 9}');
INSERT INTO "events" VALUES(37,1.7987080888729467392e+09,'workflow.changed','{"name": "forecast", "state": "running"}');
CREATE TABLE first_results (
	task TEXT NOT NULL, 
	caller TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	result TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	PRIMARY KEY (task, caller, "key")
);
INSERT INTO "first_results" VALUES('job.submit','admin','once','{"id": 2, "command": "shell", "args": {"script": "echo queued >> ledger; ", "cwd": "@HOME@"}, "state": "queued", "pending": null, "attempt": 0, "node": null, "result": null, "error": null, "exit_code": null, "created": "2026-12-31T09:08:08.707+00:00", "started": null, "ended": null, "retry_at": null, "queue": "single", "priority": 0, "retries": 0, "timeout": null, "author": "admin", "origin": null, "owner": null, "warnings": []}',1.79870808870779776573e+09);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	command TEXT NOT NULL, 
	args TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	priority INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	retry_delay DOUBLE NOT NULL, 
	timeout DOUBLE, 
	only_on TEXT, 
	transfer BOOLEAN, 
	notify TEXT, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	origin TEXT, 
	owner TEXT, 
	env TEXT, 
	created DOUBLE NOT NULL, 
	state TEXT NOT NULL, 
	lane TEXT, 
	not_before DOUBLE, 
	attempt INTEGER NOT NULL, 
	retried INTEGER NOT NULL, 
	node TEXT, 
	holds_slot BOOLEAN, 
	cancelled_by TEXT, 
	handle TEXT, 
	pending TEXT, 
	slurm_id TEXT, 
	started DOUBLE, 
	ended DOUBLE, 
	result TEXT, 
	error TEXT, 
	exit_code INTEGER
);
INSERT INTO "jobs" VALUES(1,'shell','{"script": "echo process >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done; echo end; exit 7", "cwd": "@HOME@"}','single',0,0,2.0,NULL,NULL,NULL,NULL,'admin','admin',NULL,NULL,NULL,1.7987080886997563839e+09,'running',NULL,NULL,1,0,'hub',1,NULL,NULL,NULL,NULL,1.79870808870103621483e+09,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(2,'shell','{"script": "echo queued >> ledger; ", "cwd": "@HOME@"}','single',0,0,2.0,NULL,NULL,NULL,NULL,'admin','admin',NULL,NULL,NULL,1.79870808870779776573e+09,'queued','["single", null, null, "shell"]',NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(3,'double','{"n": 21}','default',0,0,2.0,NULL,NULL,NULL,NULL,'admin','admin',NULL,NULL,NULL,1.79870808871205449104e+09,'running',NULL,NULL,1,0,'hub',1,NULL,NULL,NULL,NULL,1.79870808871221733093e+09,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(4,'shell','{"script": "echo lost >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}','default',0,0,2.0,NULL,NULL,NULL,NULL,'admin','admin',NULL,NULL,NULL,1.79870808871682429314e+09,'running',NULL,NULL,1,0,'hub',1,NULL,NULL,NULL,NULL,1.79870808871700787544e+09,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(5,'shell','{"script": "echo retry >> ledger; [ \"$TOCKWORK_ATTEMPT\" = 2 ]", "cwd": "@HOME@"}','default',0,1,600.0,NULL,NULL,NULL,NULL,'admin','admin',NULL,NULL,NULL,1.79870808872174358368e+09,'queued','["default", null, null, "shell"]',1.79870868873144674301e+09,1,1,'hub',1,NULL,NULL,NULL,NULL,1.79870808872193789482e+09,NULL,NULL,'It exited with status 1.',1);
INSERT INTO "jobs" VALUES(6,'shell','{"script": "echo schedule >> ledger; [ -e go ]", "cwd": "@HOME@"}','default',0,0,2.0,NULL,NULL,NULL,NULL,'admin','admin','clockwork','Backup','{"TOCKWORK_NOMINAL_TIME": "2026-12-31T10:08:08.766+01:00"}',1.79870808876630616188e+09,'failed',NULL,NULL,1,0,'hub',1,NULL,NULL,NULL,NULL,1.79870808876921749115e+09,1.79870808876921749115e+09,NULL,'It exited with status 1.',1);
INSERT INTO "jobs" VALUES(7,'shell','{"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}','default',0,0,2.0,NULL,NULL,NULL,NULL,'admin','admin',NULL,NULL,NULL,1.79870808880666613579e+09,'running',NULL,NULL,1,0,'hub',1,NULL,NULL,NULL,NULL,1.79870808880808830261e+09,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(8,'workflow.script','{"workflow": "forecast", "id": "1/fetch", "run": 1, "version": "ee1f92f98d564f48b071afd18e96af91", "folder": "workflows/forecast/run1-4c1ebe6d", "job": "1/fetch/01", "platform": "localhost"}','default',0,0,2.0,NULL,NULL,0,NULL,'admin','admin','workflow','forecast','{"TOCKWORK_TOKEN": "tw_zt4_e0HkQDt3GHuGMjt-j50uneuuPTJFtnlqmCuFFos"}',1.7987080888326420784e+09,'succeeded',NULL,NULL,1,0,'hub',1,NULL,NULL,NULL,NULL,1.79870808884216427803e+09,1.7987080888588488102e+09,NULL,NULL,0);
INSERT INTO "jobs" VALUES(9,'workflow.script','{"workflow": "forecast", "id": "1/model", "run": 1, "version": "ee1f92f98d564f48b071afd18e96af91", "folder": "workflows/forecast/run1-4c1ebe6d", "job": "1/model/01", "platform": "localhost"}','default',0,0,2.0,NULL,NULL,0,NULL,'admin','admin','workflow','forecast','{"TOCKWORK_TOKEN": "tw_dOBDiv4nO9RlHv6VQ8QokToECdq15X-i0twaecc5d1Y"}',1.79870808886504721642e+09,'running',NULL,NULL,1,0,'hub',1,NULL,'{"job_file": "#!/usr/bin/env bash\ntockwork_init_script() {\n:\n\n\n}\ntockwork_env_script() {\n:\n\n\n}\ntockwork_pre_script() {\n:\ncd \"$CYLC_WORKFLOW_RUN_DIR/../../..\" && echo \"$CYLC_TASK_ID\" >> ledger\n\n}\ntockwork_post_script() {\n:\n\n\n}\ntockwork_err_script() {\n:\n\n\n}\ntockwork_exit_script() {\n:\n\n\n}\ntockwork_script() {\n:\necho $$; until [ -e go ]; do sleep 0.05; done; cylc message half\n\n}\ntockwork_global_init_script() {\n:\n\n\n}\ntockwork_environment() {\n:\n\n\n}\ncylc__job_abort() { cylc message --severity=CRITICAL -- \"aborted: $1\"; exit 1; }\ncylc__job__wait_cylc_message_started() { :; }\nCYLC_TASK_MESSAGE_STARTED_PID=\nexport CYLC_VERSION=8.7.0\nexport CYLC_DEBUG=false\nexport CYLC_VERBOSE=false\nexport CYLC_UTC=False\nexport CYLC_CYCLING_MODE=integer\nexport CYLC_WORKFLOW_ID=forecast\nexport CYLC_WORKFLOW_NAME=forecast\nexport CYLC_WORKFLOW_NAME_BASE=forecast\nexport CYLC_WORKFLOW_UUID=4c1ebe6d-0162-4b63-be86-25c77aa69aa3\nexport CYLC_WORKFLOW_HOST=localhost\nexport CYLC_WORKFLOW_INITIAL_CYCLE_POINT=1\nexport CYLC_WORKFLOW_FINAL_CYCLE_POINT=2\nexport CYLC_WORKFLOW_RUN_DIR=@HOME@/workflows/forecast/run1-4c1ebe6d\nexport CYLC_WORKFLOW_LOG_DIR=@HOME@/workflows/forecast/run1-4c1ebe6d/log/scheduler\nexport CYLC_WORKFLOW_SHARE_DIR=@HOME@/workflows/forecast/run1-4c1ebe6d/share\nexport CYLC_WORKFLOW_WORK_DIR=@HOME@/workflows/forecast/run1-4c1ebe6d/work\nexport CYLC_WORKFLOW_OWNER=\"${USER:-${LOGNAME:-$UID}}\"\ntockwork_shim=@HOME@/workflows/forecast/run1-4c1ebe6d/.tockwork/bin\nPATH=\"$tockwork_shim:$PATH\"\ntockwork_global_init_script\ntockwork_init_script\nset -euo pipefail\nexport CYLC_TASK_JOB=1/model/01\nexport CYLC_TASK_ID=1/model\nexport CYLC_TASK_NAME=model\nexport CYLC_TASK_CYCLE_POINT=1\nexport CYLC_TASK_NAMESPACE_HIERARCHY=''root model''\nexport CYLC_TASK_SUBMIT_NUMBER=1\nexport CYLC_TASK_TRY_NUMBER=1\nexport CYLC_TASK_FLOW_NUMBERS=1\nexport CYLC_TASK_COMMS_METHOD=http\nexport CYLC_TASK_LOG_DIR=@HOME@/workflows/forecast/run1-4c1ebe6d/log/job/1/model/01\nexport CYLC_TASK_LOG_ROOT=@HOME@/workflows/forecast/run1-4c1ebe6d/log/job/1/model/01/job\nexport CYLC_TASK_SHARE_CYCLE_DIR=@HOME@/workflows/forecast/run1-4c1ebe6d/share/cycle/1\nCYLC_TASK_WORK_DIR=\"$CYLC_WORKFLOW_WORK_DIR/$CYLC_TASK_ID\"\nexport CYLC_TASK_WORK_DIR\nexport CYLC_SUITE_NAME=\"$CYLC_WORKFLOW_ID\" CYLC_SUITE_DEF_PATH=\"$CYLC_WORKFLOW_RUN_DIR\" CYLC_SUITE_SHARE_PATH=\"$CYLC_WORKFLOW_SHARE_DIR\" CYLC_SUITE_INITIAL_CYCLE_TIME=\"$CYLC_WORKFLOW_INITIAL_CYCLE_POINT\" CYLC_SUITE_FINAL_CYCLE_TIME=\"$CYLC_WORKFLOW_FINAL_CYCLE_POINT\" CYLC_TASK_CYCLE_TIME=\"$CYLC_TASK_CYCLE_POINT\" CYLC_TASK_WORK_PATH=\"$CYLC_TASK_WORK_DIR\" CYLC_SUITE_HOST=\"$CYLC_WORKFLOW_HOST\" CYLC_SUITE_OWNER=\"$CYLC_WORKFLOW_OWNER\" CYLC_SUITE_UUID=\"$CYLC_WORKFLOW_UUID\" CYLC_SUITE_INITIAL_CYCLE_POINT=\"$CYLC_WORKFLOW_INITIAL_CYCLE_POINT\" CYLC_SUITE_FINAL_CYCLE_POINT=\"$CYLC_WORKFLOW_FINAL_CYCLE_POINT\" CYLC_SUITE_RUN_DIR=\"$CYLC_WORKFLOW_RUN_DIR\" CYLC_SUITE_LOG_DIR=\"$CYLC_WORKFLOW_LOG_DIR\" CYLC_SUITE_SHARE_DIR=\"$CYLC_WORKFLOW_SHARE_DIR\" CYLC_SUITE_WORK_DIR=\"$CYLC_WORKFLOW_WORK_DIR\"\nexport PATH=\"$CYLC_WORKFLOW_SHARE_DIR/bin:$CYLC_WORKFLOW_RUN_DIR/bin:$tockwork_shim:$PATH\"\nexport PYTHONPATH=\"$CYLC_WORKFLOW_SHARE_DIR/lib/python:$CYLC_WORKFLOW_RUN_DIR/lib/python:${PYTHONPATH:-}\"\nexport PYTHONUNBUFFERED=true\n[[ -d $CYLC_TASK_WORK_DIR && -d $CYLC_TASK_SHARE_CYCLE_DIR && -d $CYLC_TASK_LOG_DIR ]] ||\n    command -p mkdir -p \"$CYLC_TASK_WORK_DIR\" \"$CYLC_TASK_SHARE_CYCLE_DIR\" \"$CYLC_TASK_LOG_DIR\"\ncd \"$CYLC_TASK_WORK_DIR\"\ntockwork_env_script\ntockwork_environment\ntockwork_pre_script\ntockwork_script\ntockwork_post_script\n"}',NULL,NULL,1.7987080888729467392e+09,NULL,NULL,NULL,NULL);
CREATE TABLE log_blocks (
	job INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (job, attempt, number), 
	FOREIGN KEY(job) REFERENCES jobs (id) ON DELETE CASCADE
);
CREATE TABLE nodes (
	name TEXT NOT NULL, 
	id TEXT NOT NULL, 
	state TEXT NOT NULL, 
	host TEXT NOT NULL, 
	url TEXT, 
	folder TEXT NOT NULL, 
	transient BOOLEAN NOT NULL, 
	started DOUBLE NOT NULL, 
	up_since DOUBLE NOT NULL, 
	heard DOUBLE, 
	expires DOUBLE, 
	job_types TEXT NOT NULL, 
	configured TEXT NOT NULL, 
	overrides TEXT NOT NULL, 
	stop TEXT, 
	condemned TEXT, 
	strain TEXT, 
	readings TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "nodes" VALUES('hub','c88137e18cd1493f8a77159adee44a78','up','example','http://127.0.0.1:42317','@FOLDER_ID@',0,1.79870808865885782242e+09,1.79870808865885782242e+09,NULL,NULL,'["broadcast.cancel", "broadcast.clear", "broadcast.expire", "broadcast.put", "clockwork.backfill", "clockwork.delete", "clockwork.fire", "clockwork.pause", "clockwork.put", "clockwork.resume", "double", "inbox.ack", "job.cancel", "job.retry", "job.submit", "job.submit_many", "node.condemn", "node.forget", "node.restore", "node.settings", "node.stop", "noop", "notify", "plan.cancel", "plan.delete", "plan.put", "plan.resume", "plan.run", "queue.put", "shell", "token.revoke", "workflow.ask_platform", "workflow.delete", "workflow.ext_trigger", "workflow.hold", "workflow.hosted_script", "workflow.kill", "workflow.message", "workflow.pause", "workflow.play", "workflow.pretence", "workflow.put", "workflow.release", "workflow.reload", "workflow.remove", "workflow.script", "workflow.set", "workflow.slurm_script", "workflow.stop", "workflow.trigger"]','{"run_schedules": true, "master": true, "kill_grace": 5, "stop_grace": 60, "transfer": false, "lease": 10, "lost_after": 300, "slots": 16}','{}',NULL,NULL,NULL,'{"cpu_count": 2, "cpu_percent": 50.0, "getloadavg": [0.5703125, 0.50439453125, 0.271484375], "virtual_memory": {"total": 25282600960, "available": 24835063808, "percent": 1.8, "used": 447537152, "free": 23957430272, "active": 447426560, "inactive": 621969408, "buffers": 61837312, "cached": 1034489856, "shared": 24924160, "slab": 183480320}, "disk_usage": {"/": {"total": 270553174016, "used": 17385984000, "free": 83542355968, "percent": 17.2}}}');
CREATE TABLE notices (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	message TEXT NOT NULL, 
	job INTEGER, 
	count INTEGER NOT NULL, 
	first DOUBLE NOT NULL, 
	last DOUBLE NOT NULL, 
	acknowledged DOUBLE
);
INSERT INTO "notices" VALUES(1,'schedule.failed','Backup','''Backup'': The manual run of 2026-12-31T10:08:08.766+01:00 (job 6) failed. It exited with status 1.',6,1,1.79870808877413749695e+09,1.79870808877413749695e+09,NULL);
CREATE TABLE plan_documents (
	run INTEGER NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (run)
);
INSERT INTO "plan_documents" VALUES(1,'{"steps": [{"id": "first", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.first.id}"}}, {"id": "second", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-2 >> ledger; ", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.second.id}"}}], "vars": {}}');
CREATE TABLE plan_items (
	run INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	result TEXT, 
	error TEXT, 
	PRIMARY KEY (run, position)
);
CREATE TABLE plan_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	state TEXT NOT NULL, 
	error TEXT, 
	atomic BOOLEAN NOT NULL, 
	total INTEGER NOT NULL, 
	done INTEGER NOT NULL, 
	calls INTEGER NOT NULL, 
	characters BIGINT NOT NULL, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	started_by TEXT NOT NULL, 
	job INTEGER, 
	ancestors TEXT NOT NULL, 
	quiet BOOLEAN NOT NULL, 
	driver TEXT NOT NULL, 
	lease DOUBLE NOT NULL, 
	epoch INTEGER NOT NULL, 
	turn INTEGER NOT NULL, 
	created DOUBLE NOT NULL, 
	ended DOUBLE
);
INSERT INTO "plan_runs" VALUES(1,'Chores','running',NULL,0,4,1,1,149,'admin','admin','admin',NULL,'[]',0,'c88137e18cd1493f8a77159adee44a78',1.79870810879661870003e+09,0,1,1.79870808879661870003e+09,NULL);
CREATE TABLE plan_steps (
	run INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	id TEXT, 
	task TEXT NOT NULL, 
	subject TEXT, 
	state TEXT, 
	error TEXT, 
	items_done INTEGER NOT NULL, 
	items_total INTEGER, 
	size INTEGER NOT NULL, 
	begun TEXT, 
	result TEXT, 
	PRIMARY KEY (run, number)
);
INSERT INTO "plan_steps" VALUES(1,1,'first','job.submit',NULL,'succeeded',NULL,0,NULL,498,NULL,'{"id": 7, "command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}, "state": "queued", "pending": null, "attempt": 0, "node": null, "result": null, "error": null, "exit_code": null, "created": "2026-12-31T09:08:08.806+00:00", "started": null, "ended": null, "retry_at": null, "queue": "default", "priority": 0, "retries": 0, "timeout": null, "author": "admin", "origin": null, "owner": null, "warnings": []}');
INSERT INTO "plan_steps" VALUES(1,2,NULL,'job.wait',NULL,NULL,NULL,0,NULL,0,NULL,NULL);
INSERT INTO "plan_steps" VALUES(1,3,'second','job.submit',NULL,NULL,NULL,0,NULL,0,NULL,NULL);
INSERT INTO "plan_steps" VALUES(1,4,NULL,'job.wait',NULL,NULL,NULL,0,NULL,0,NULL,NULL);
CREATE TABLE plans (
	name TEXT NOT NULL, 
	description TEXT, 
	total INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	updated DOUBLE NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "plans" VALUES('Chores',NULL,4,'admin','admin',1.79870808878961920738e+09,'{"steps": [{"id": "first", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-1 >> ledger; echo $$; until [ -e go ]; do sleep 0.05; done", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.first.id}"}}, {"id": "second", "task": "job.submit", "args": {"command": "shell", "args": {"script": "echo plan-2 >> ledger; ", "cwd": "@HOME@"}}}, {"task": "job.wait", "args": {"id": "${steps.second.id}"}}]}');
CREATE TABLE queues (
	name TEXT NOT NULL, 
	"limit" INTEGER NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "queues" VALUES('single',1);
CREATE TABLE running_at_backup (
	job INTEGER NOT NULL, 
	PRIMARY KEY (job)
);
CREATE TABLE runs (
	schedule INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	nominal DOUBLE NOT NULL, 
	reason TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	fired DOUBLE NOT NULL, 
	by_rule BOOLEAN, 
	job INTEGER, 
	ended DOUBLE, 
	count INTEGER NOT NULL, 
	through DOUBLE, 
	note TEXT, 
	spare BOOLEAN, 
	PRIMARY KEY (schedule, number)
);
INSERT INTO "runs" VALUES(1,1,1.79870808876630616188e+09,'manual','failed',1.79870808876630616188e+09,NULL,6,1.79870808876921749115e+09,1,NULL,NULL,NULL);
CREATE TABLE schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	zone TEXT NOT NULL, 
	anchor DOUBLE NOT NULL, 
	command TEXT NOT NULL, 
	options TEXT NOT NULL, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	while_busy TEXT NOT NULL, 
	missed TEXT NOT NULL, 
	at_most INTEGER NOT NULL, 
	jitter DOUBLE NOT NULL, 
	paused BOOLEAN NOT NULL, 
	paused_until DOUBLE, 
	next DOUBLE, 
	due DOUBLE, 
	reached DOUBLE NOT NULL, 
	runs INTEGER NOT NULL, 
	last INTEGER, 
	failing BOOLEAN NOT NULL, 
	fault TEXT
);
INSERT INTO "schedules" VALUES(1,'Backup','every 3 days','Europe/Berlin',1798708088.0,'shell','{"args": {"script": "echo schedule >> ledger; [ -e go ]", "cwd": "@HOME@"}, "queue": "default", "priority": 0, "retries": 0, "retry_delay": 2, "timeout": null, "node": null, "transfer": null, "notify": null}','admin','admin','wait','all',10,0.0,0,NULL,1798967288.0,1798967288.0,0.0,1,1,1,NULL);
INSERT INTO "schedules" VALUES(2,'Tea','in 10 minutes','UTC',1798708088.0,'shell','{"args": {"script": "echo tea >> ledger; ", "cwd": "@HOME@"}, "queue": "default", "priority": 0, "retries": 0, "retry_delay": 2, "timeout": null, "node": null, "transfer": null, "notify": null}','admin','admin','wait','all',10,0.0,0,NULL,1798708688.0,1798708688.0,0.0,0,NULL,0,NULL);
CREATE TABLE shared_settings (
	node TEXT NOT NULL, 
	notifiers TEXT NOT NULL, 
	retention_days DOUBLE NOT NULL, 
	seen DOUBLE NOT NULL, 
	PRIMARY KEY (node)
);
CREATE TABLE tokens (
	digest TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	scope TEXT, 
	created DOUBLE NOT NULL, 
	revoked DOUBLE, 
	PRIMARY KEY (digest)
);
INSERT INTO "tokens" VALUES('c719e55167e9849264ddd19f98cc4783414a83cd47b889e82dc69bc930cd9697','admin','admin',NULL,1.79870808866608142853e+09,NULL);
INSERT INTO "tokens" VALUES('0af48f536858db6b386a60d41358a0eddab929acb5e802237c511c6fe62627fd','forecast//1/model','admin','forecast',1.79870808886504721642e+09,NULL);
CREATE TABLE workflow_broadcast_history (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run INTEGER NOT NULL, 
	time DOUBLE NOT NULL, 
	point BIGINT NOT NULL, 
	namespace TEXT NOT NULL, 
	section TEXT NOT NULL, 
	item TEXT NOT NULL, 
	cycle TEXT NOT NULL, 
	value TEXT NOT NULL, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	literal BOOLEAN NOT NULL, 
	change TEXT NOT NULL
);
INSERT INTO "workflow_broadcast_history" VALUES(1,1,1.79870808885070037842e+09,2,'root','environment','COLOUR','2','blue','admin','admin',0,'set');
CREATE TABLE workflow_broadcasts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run INTEGER NOT NULL, 
	time DOUBLE NOT NULL, 
	point BIGINT NOT NULL, 
	namespace TEXT NOT NULL, 
	section TEXT NOT NULL, 
	item TEXT NOT NULL, 
	cycle TEXT NOT NULL, 
	value TEXT NOT NULL, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	literal BOOLEAN NOT NULL
);
INSERT INTO "workflow_broadcasts" VALUES(1,1,1.79870808885070037842e+09,2,'root','environment','COLOUR','2','blue','admin','admin',0);
CREATE TABLE workflow_events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run INTEGER NOT NULL, 
	time DOUBLE NOT NULL, 
	event TEXT NOT NULL, 
	message TEXT NOT NULL, 
	task TEXT, 
	job INTEGER
);
INSERT INTO "workflow_events" VALUES(1,1,1.7987080888326420784e+09,'startup','The run begins.',NULL,NULL);
INSERT INTO "workflow_events" VALUES(2,1,1.7987080888326420784e+09,'submitted','Submitted as job 8.','1/fetch',8);
INSERT INTO "workflow_events" VALUES(3,1,1.79870808884216427803e+09,'started','Started on hub.','1/fetch',8);
INSERT INTO "workflow_events" VALUES(4,1,1.79870808886504721642e+09,'succeeded','It succeeded.','1/fetch',8);
INSERT INTO "workflow_events" VALUES(5,1,1.79870808886504721642e+09,'submitted','Submitted as job 9.','1/model',9);
INSERT INTO "workflow_events" VALUES(6,1,1.7987080888729467392e+09,'started','Started on hub.','1/model',9);
CREATE TABLE workflow_files (
	version TEXT NOT NULL, 
	path TEXT NOT NULL, 
	executable BOOLEAN NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (version, path)
);
INSERT INTO "workflow_files" VALUES('ee1f92f98d564f48b071afd18e96af91','flow.cylc',0,X'0A5B7363686564756C65725D0A20202020616C6C6F7720696D706C69636974207461736B73203D20547275650A5B7363686564756C696E675D0A202020206379636C696E67206D6F6465203D20696E74656765720A20202020696E697469616C206379636C6520706F696E74203D20310A2020202066696E616C206379636C6520706F696E74203D20320A202020205B5B67726170685D5D0A20202020202020205031203D202727270A2020202020202020202020207075626C6973685B2D50315D203D3E206665746368203D3E206D6F64656C0A2020202020202020202020206D6F64656C3A68616C662026206D6F64656C203D3E207075626C6973680A20202020202020202727270A5B72756E74696D655D0A202020205B5B726F6F745D5D0A20202020202020207072652D736372697074203D20636420222443594C435F574F524B464C4F575F52554E5F4449522F2E2E2F2E2E2F2E2E22202626206563686F20222443594C435F5441534B5F494422203E3E206C65646765720A202020205B5B6D6F64656C5D5D0A2020202020202020736372697074203D206563686F2024243B20756E74696C205B202D6520676F205D3B20646F20736C65657020302E30353B20646F6E653B2063796C63206D6573736167652068616C660A20202020202020205B5B5B6F7574707574735D5D5D0A20202020202020202020202068616C66203D2068616C660A202020205B5B7075626C6973685D5D0A2020202020202020736372697074203D206563686F20222443594C435F5441534B5F4359434C455F504F494E542024434F4C4F555222203E3E207075626C69736865640A20202020202020205B5B5B656E7669726F6E6D656E745D5D5D0A202020202020202020202020434F4C4F5552203D207265640A');
CREATE TABLE workflow_outside_events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run INTEGER NOT NULL, 
	signature TEXT NOT NULL, 
	event TEXT NOT NULL, 
	point BIGINT
);
CREATE TABLE workflow_owed (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run INTEGER NOT NULL, 
	node TEXT, 
	kind TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	due DOUBLE NOT NULL, 
	tries INTEGER NOT NULL, 
	what TEXT NOT NULL
);
CREATE TABLE workflow_questions (
	id TEXT NOT NULL, 
	node TEXT NOT NULL, 
	asked DOUBLE NOT NULL, 
	question TEXT NOT NULL, 
	answer TEXT, 
	PRIMARY KEY (id, node)
);
CREATE TABLE workflow_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	latest TEXT NOT NULL, 
	version TEXT NOT NULL, 
	anchor DOUBLE, 
	initial TEXT NOT NULL, 
	current BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	stopping BOOLEAN NOT NULL, 
	mode TEXT NOT NULL, 
	node TEXT, 
	node_id TEXT, 
	epoch INTEGER NOT NULL, 
	root TEXT, 
	stranded TEXT, 
	stop_after BIGINT, 
	stop_task TEXT, 
	hold_after BIGINT, 
	base BIGINT, 
	runahead BIGINT, 
	horizon BIGINT, 
	oldest_broadcast BIGINT, 
	tally TEXT NOT NULL, 
	timers TEXT, 
	task_events TEXT, 
	mailed TEXT, 
	untold TEXT, 
	due DOUBLE, 
	behind BOOLEAN NOT NULL, 
	started DOUBLE, 
	ended DOUBLE
);
INSERT INTO "workflow_runs" VALUES(1,'forecast',1,'4c1ebe6d-0162-4b63-be86-25c77aa69aa3','ee1f92f98d564f48b071afd18e96af91','ee1f92f98d564f48b071afd18e96af91',NULL,'1',1,'running',NULL,0,'live','hub','c88137e18cd1493f8a77159adee44a78',1,NULL,NULL,NULL,NULL,NULL,1,2,NULL,2,'{"job": {"default": 1}}',NULL,NULL,NULL,NULL,NULL,0,1.7987080888326420784e+09,NULL);
CREATE TABLE workflow_site_files (
	folder TEXT NOT NULL, 
	node TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	refusal TEXT, 
	rendered TEXT, 
	turn INTEGER NOT NULL, 
	PRIMARY KEY (folder)
);
CREATE TABLE workflow_tasks (
	run INTEGER NOT NULL, 
	point BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	cycle TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	state TEXT NOT NULL, 
	gate TEXT, 
	turn DOUBLE, 
	spawned BOOLEAN NOT NULL, 
	followed BOOLEAN NOT NULL, 
	held BOOLEAN NOT NULL, 
	forced BOOLEAN NOT NULL, 
	late BOOLEAN NOT NULL, 
	reach BIGINT NOT NULL, 
	outputs TEXT, 
	progress TEXT, 
	granted TEXT, 
	missed TEXT, 
	triggers TEXT, 
	submits INTEGER NOT NULL, 
	tries INTEGER NOT NULL, 
	retried INTEGER NOT NULL, 
	resubmitted INTEGER NOT NULL, 
	retry_at DOUBLE, 
	due DOUBLE, 
	job INTEGER, 
	heard INTEGER NOT NULL, 
	error TEXT, 
	started DOUBLE, 
	ended DOUBLE, 
	PRIMARY KEY (run, point, name)
);
INSERT INTO "workflow_tasks" VALUES(1,1,'fetch','1','default','succeeded',NULL,1.7987080888326420784e+09,1,1,0,0,0,0,'["submitted", "started", "succeeded"]',NULL,NULL,NULL,NULL,1,1,0,0,NULL,NULL,8,0,NULL,1.79870808884216427803e+09,1.79870808886504721642e+09);
INSERT INTO "workflow_tasks" VALUES(1,1,'model','1','default','running','job',1.79870808886504721642e+09,1,1,0,0,0,0,'["submitted", "started"]',NULL,NULL,NULL,NULL,1,1,0,0,NULL,NULL,9,0,NULL,1.7987080888729467392e+09,NULL);
CREATE TABLE workflow_versions (
	version TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	author TEXT NOT NULL, 
	role TEXT NOT NULL, 
	floating BOOLEAN NOT NULL, 
	vars TEXT NOT NULL, 
	definition TEXT, 
	rendered TEXT, 
	PRIMARY KEY (version)
);
INSERT INTO "workflow_versions" VALUES('ee1f92f98d564f48b071afd18e96af91','forecast','600e61e1944b8855bb183a998fe1bdba34ea1e597fc6ae9e6f6d8660a6a20fc1','admin','admin',0,'{}',NULL,'{"lines": ["", "[scheduler]", "    allow implicit tasks = True", "[scheduling]", "    cycling mode = integer", "    initial cycle point = 1", "    final cycle point = 2", "    [[graph]]", "        P1 = ''''''", "            publish[-P1] => fetch => model", "            model:half & model => publish", "        ''''''", "[runtime]", "    [[root]]", "        pre-script = cd \"$CYLC_WORKFLOW_RUN_DIR/../../..\" && echo \"$CYLC_TASK_ID\" >> ledger", "    [[model]]", "        script = echo $$; until [ -e go ]; do sleep 0.05; done; cylc message half", "        [[[outputs]]]", "            half = half", "    [[publish]]", "        script = echo \"$CYLC_TASK_CYCLE_POINT $COLOUR\" >> published", "        [[[environment]]]", "            COLOUR = red"], "origins": [["flow.cylc", 1, false], ["flow.cylc", 2, false], ["flow.cylc", 3, false], ["flow.cylc", 4, false], ["flow.cylc", 5, false], ["flow.cylc", 6, false], ["flow.cylc", 7, false], ["flow.cylc", 8, false], ["flow.cylc", 9, false], ["flow.cylc", 10, false], ["flow.cylc", 11, false], ["flow.cylc", 12, false], ["flow.cylc", 13, false], ["flow.cylc", 14, false], ["flow.cylc", 15, false], ["flow.cylc", 16, false], ["flow.cylc", 17, false], ["flow.cylc", 18, false], ["flow.cylc", 19, false], ["flow.cylc", 20, false], ["flow.cylc", 21, false], ["flow.cylc", 22, false], ["flow.cylc", 23, false]], "environment": {}, "warnings": [], "blockers": []}');
CREATE TABLE workflow_waits (
	run INTEGER NOT NULL, 
	point BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	signature TEXT NOT NULL, 
	call TEXT, 
	interval DOUBLE, 
	due DOUBLE, 
	error TEXT, 
	PRIMARY KEY (run, point, name, label)
);
CREATE INDEX ix_audit_time ON audit (time);
CREATE INDEX deliveries_by_notice ON deliveries (notice, notifier, id);
CREATE INDEX deliveries_owed ON deliveries (notifier, due, id) WHERE due IS NOT NULL;
CREATE INDEX ix_deliveries_ended ON deliveries (ended);
CREATE INDEX ix_first_results_time ON first_results (time);
CREATE INDEX jobs_by_state ON jobs (state, id, command, queue, origin, owner, node, only_on);
CREATE INDEX jobs_delayed ON jobs (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX jobs_ended ON jobs (ended) WHERE ended IS NOT NULL;
CREATE INDEX jobs_ready ON jobs (lane, priority DESC, id) WHERE lane IS NOT NULL AND not_before IS NULL;
CREATE INDEX ix_notices_acknowledged ON notices (acknowledged);
CREATE INDEX notices_unread ON notices (kind, subject) WHERE acknowledged IS NULL;
CREATE INDEX ix_tokens_name ON tokens (name);
CREATE INDEX ix_tokens_revoked ON tokens (revoked);
CREATE INDEX runs_by_job ON runs (job);
CREATE UNIQUE INDEX runs_once ON runs (schedule, nominal, by_rule);
CREATE INDEX runs_open ON runs (schedule, outcome, number) WHERE ended IS NULL;
CREATE INDEX runs_spare ON runs (ended) WHERE spare IS NOT NULL;
CREATE INDEX schedules_by_due ON schedules (due);
CREATE UNIQUE INDEX schedules_by_name ON schedules (name);
CREATE INDEX ix_plan_runs_ended ON plan_runs (ended);
CREATE INDEX plan_runs_by_name ON plan_runs (name, id);
CREATE INDEX plan_runs_by_state ON plan_runs (state, id);
CREATE INDEX workflow_broadcast_history_by_run ON workflow_broadcast_history (run, id);
CREATE INDEX workflow_broadcasts_by_run ON workflow_broadcasts (run, id);
CREATE UNIQUE INDEX workflow_broadcasts_key ON workflow_broadcasts (run, point, namespace, section, item);
CREATE INDEX workflow_events_by_run ON workflow_events (run, id);
CREATE INDEX workflow_outside_events_by_point ON workflow_outside_events (run, point, signature);
CREATE INDEX workflow_owed_by_run ON workflow_owed (run, kind, id);
CREATE INDEX workflow_owed_due ON workflow_owed (due);
CREATE UNIQUE INDEX workflow_runs_by_name ON workflow_runs (name, number);
CREATE INDEX workflow_runs_by_state ON workflow_runs (state);
CREATE INDEX workflow_runs_due ON workflow_runs (due) WHERE due IS NOT NULL;
CREATE INDEX workflow_gates ON workflow_tasks (run, gate, queue, turn, point, name) WHERE gate IS NOT NULL;
CREATE INDEX workflow_pool ON workflow_tasks (run, point) WHERE gate IS NOT NULL;
CREATE INDEX workflow_tasks_by_job ON workflow_tasks (job) WHERE job IS NOT NULL;
CREATE INDEX workflow_tasks_due ON workflow_tasks (run, due) WHERE due IS NOT NULL;
CREATE INDEX ix_workflow_versions_workflow ON workflow_versions (workflow);
CREATE INDEX workflow_waits_by_signature ON workflow_waits (run, signature);
CREATE INDEX workflow_waits_due ON workflow_waits (run, due);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',37);
INSERT INTO "sqlite_sequence" VALUES('audit',15);
INSERT INTO "sqlite_sequence" VALUES('jobs',9);
INSERT INTO "sqlite_sequence" VALUES('schedules',2);
INSERT INTO "sqlite_sequence" VALUES('notices',1);
INSERT INTO "sqlite_sequence" VALUES('plan_runs',1);
INSERT INTO "sqlite_sequence" VALUES('workflow_runs',1);
INSERT INTO "sqlite_sequence" VALUES('workflow_events',6);
INSERT INTO "sqlite_sequence" VALUES('workflow_broadcasts',1);
INSERT INTO "sqlite_sequence" VALUES('workflow_broadcast_history',1);
COMMIT;
