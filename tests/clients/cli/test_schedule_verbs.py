import json


def test_a_schedule_is_stored_steered_and_deleted(served):
    def schedule(*args, **options):
        return served.cli("schedule", *args, **options).stdout

    assert "No schedules yet" in schedule("list")
    put = ["put", "Disk", "--rule", "0 2 1 1 *", "--zone", "asia/tokyo", "--command", "shell"]
    assert schedule(*put, "script=true", "--timeout", "9").startswith("Created 'Disk': ")
    changed = json.loads(schedule("put", "Disk", "script=exit 3", "--clear", "timeout", "--json"))
    assert (changed["args"], changed["timeout"]) == ({"script": "exit 3"}, None)
    assert "-01-01 02:00:00" in schedule("list", "--search", "dis")
    assert schedule("fire", "Disk").startswith("Fired as job 1.")
    served.client.call("job.wait", id=1)
    assert "manual  failed" in schedule("history", "Disk")
    assert "(job 1) failed" in schedule("why", "Disk")
    assert "2020-01-01 02:00:00" in schedule("backfill", "Disk", "2020-01-01", "2020-06-01")
    assert "paused until 2200-01-01 00:00:00" in schedule("pause", "Disk", "--until", "2200-01-01")
    assert "Asia/Tokyo" in schedule("get", "Disk")
    assert schedule("resume", "Disk").endswith("-01-01 02:00:00.\n")
    assert schedule("delete", "Disk") == "Deleted 'Disk'.\n"
    schedule("get", "Disk", status=2)


def test_a_rule_is_previewed_or_refused(served):
    shown = served.cli("schedule", "preview", "@daily", "--zone", "UTC", "--after", "2030-01-01")
    assert shown.stdout.startswith("Every day at 00:00 (UTC)\n2030-01-02T00:00:00+00:00\n")
    assert "minute" in served.cli("schedule", "preview", "60 * * * *", status=2).stderr
    assert "Run stored schedules  yes" in served.cli("schedule", "status").stdout


def test_a_rule_with_clauses_is_shown_by_month_and_exported(served):
    rule = "every weekday at 9 and 17 except holidays in US starting 2099-12-01"
    month = served.cli("schedule", "preview", rule, "--zone", "UTC", "--month", "2099-12").stdout
    assert "2099-12-24  09:00:00 and 1 more\n2099-12-25  left out: Christmas Day\n" in month
    served.cli("schedule", "put", "Office", "--rule", rule, "--command", "noop")
    assert rule in served.cli("export").stdout
    served.cli("schedule", "delete", "Office")


def test_watching_and_skips_are_exported_and_an_apply_resets_only_the_options(served):
    rule = "every weekday at 9 except holidays in US starting 2099-12-24"
    basic = {"name": "Watched", "rule": rule, "zone": "UTC", "command": "noop"}
    assert served.client.clockwork.put(**basic)["times"][1] == "2099-12-28T09:00:00+00:00"
    options = ["--warn-after", "60", "--success-within", "86400", "--notify-on", "change"]
    served.cli("schedule", "put", "Watched", "--while-busy", "replace", *options)
    assert "Left 2099-12-24 09:00:00 out of" in served.cli("schedule", "skip", "Watched").stdout
    assert "86,400 s" in served.cli("schedule", "get", "Watched").stdout
    before, exported = served.client.clockwork.get(name="Watched"), served.cli("export").stdout
    served.cli("schedule", "delete", "Watched")
    served.cli("apply", "-", "--take-over", input=exported)
    after = served.client.clockwork.get(name="Watched")
    assert after | {"now": None} == before | {"now": None}
    assert served.cli.json("apply", "-", input=exported)["changes"] == []

    plain = json.loads(exported)
    plain["steps"] = [each for each in plain["steps"] if each["args"]["name"] != "Watched"]
    plain["steps"].append({"task": "clockwork.put", "args": basic})
    [change] = served.cli.json("apply", "-", input=json.dumps(plain))["changes"]
    changed = {each["field"] for each in change["fields"]}
    assert changed == {"while_busy", "warn_after", "success_within", "notify_on"}
    served.cli("schedule", "delete", "Watched")


def test_an_export_leaves_out_a_paused_reminder_whose_time_has_passed(served):
    reminder = {"rule": "in 2 seconds", "command": "notify", "args": {"message": "Tea"}}
    served.client.clockwork.put(name="Tea", paused=True, **reminder)
    served.client.call(
        "job.wait",
        id=served.client.call("job.submit", command="shell", args={"script": "sleep 2"})["id"],
    )
    exported = served.cli("export")
    assert ("Tea" in exported.stdout, "'Tea' is left out" in exported.stderr) == (False, True)
    served.cli("schedule", "delete", "Tea")


def test_an_unquoted_rule_is_met_with_the_way_to_write_it(cli):
    refused = cli("schedule", "put", "X", "--rule", "0", "2", "*", "*", "*", status=2)
    assert "--rule '0 2 * * *'" in refused.stderr


def test_undo_says_what_it_took_back(served):
    served.client.call("clockwork.put", name="undone", rule="@daily", command="noop")
    assert "which is now deleted" in served.cli("schedule", "undo", "undone").stdout
    assert "Took back the delete of" in served.cli("schedule", "undo", "undone").stdout
