import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tockwork_server.errors import Forbidden, Invalid, NotFound


async def test_the_nightly_audit_is_stored_with_a_warning(tick_on_each):
    call = tick_on_each.live.call
    put = {"name": "Nightly audit", "rule": "0 2 * * *", "command": "trove.recurring.run"}
    stored = await call("clockwork.put", **put)
    assert (stored["created"], stored["changed"], stored["daily"]) == (True, True, "02:00")
    assert stored["words"] == "Every day at 02:00"
    assert stored["zone"] == (await call("clockwork.status"))["zone"]
    assert stored["times"] == (await call("clockwork.preview", rule=put["rule"]))["times"]
    assert (stored["while_busy"], stored["missed"], stored["at_most"]) == ("wait", "all", 10)
    assert "No node offers" in stored["warnings"][0]
    assert await call("clockwork.put", **put) == stored | {"created": False, "changed": False}

    await tick_on_each.put(name="100% sure")
    for text, names in [("AUDIT", ["Nightly audit"]), ("%", ["100% sure"]), ("_", [])]:
        found = await call("clockwork.list", search=text)
        assert [each["name"] for each in found["items"]] == names
    first = await call("clockwork.list", limit=1)
    second = await call("clockwork.list", cursor=first["next"])
    assert second["items"][0]["next"] == stored["times"][0]


async def test_a_put_changes_only_the_fields_given(tick):
    before = await tick.put(args={"n": 1}, timeout=5, retries=2, queue="slow", missed="none")
    after = await tick.call("put", priority=3)
    assert after == before | {"priority": 3, "created": False}
    cleared = await tick.call("put", timeout=None, clear=["queue"])
    assert (cleared["timeout"], cleared["queue"], cleared["retries"]) == (None, "default", 2)
    assert (await tick.call("put", args={"n": True}))["changed"]


async def test_what_get_gives_rebuilds_the_schedule(tick):
    stored = await tick.put("every 7 minutes", zone="Asia/Tokyo", jitter=3, retries=1)
    await tick.live_until(100)
    keys = tick.live.hub.registry.find("clockwork.put").schema["args"]["properties"]
    copy = await tick.call("put", **{k: stored[k] for k in keys if k in stored} | {"name": "copy"})
    assert copy == stored | {"name": "copy", "now": copy["now"]}


async def test_the_phase_survives_a_put_a_pause_and_a_restart(tick):
    await tick.put("every 10 minutes")
    await tick.live_until(65)
    assert not (await tick.put("every 10 minutes"))["changed"]
    await tick.put("Every 10  minutes", retries=1)
    await tick.call("pause")
    await tick.off_until(700)
    assert (await tick.call("resume"))["next"] == "2027-03-01T12:20:00+00:00"
    assert await tick.runs() == []


async def test_a_repeated_reminder_is_set_again_only_if_it_differs(tick):
    await tick.put("in 20 minutes", args={"say": "tea"})
    await tick.live_until(600)
    assert (await tick.put("in 20 minutes"))["next"] == "2027-03-01T12:20:00+00:00"
    await tick.live_until(1260)
    assert await tick.settled() == [("12:20:00", "scheduled", "succeeded")]
    same = await tick.put("in 20 minutes", args={"say": "tea"})
    assert (same["changed"], same["finished"], same["next"]) == (False, True, None)
    assert "the anchor 'now'" in same["warnings"][0]
    with pytest.raises(Invalid, match="in the past"):
        await tick.call("put", retries=1)
    other = await tick.put("in 20 minutes", args={"say": "eggs"})
    assert (other["finished"], other["next"]) == (False, "2027-03-01T12:41:00+00:00")


async def test_bad_input_names_its_field_and_stores_nothing(tick):
    for args, field in [
        ({"rule": "61 * * * *"}, "minute"),
        ({"rule": "at(2027-03-01 11:59)"}, "rule"),
        ({"zone": "Berlin"}, "zone"),
        ({"anchor": "soon"}, "anchor"),
        ({"command": "shell"}, "args.script"),
        ({"notify": ["nobody"]}, "notify"),
        ({"timeout": 5, "clear": ["timeout"]}, "clear"),
    ]:
        with pytest.raises(Invalid) as refused:
            await tick.put(**args)
        assert refused.value.field == field
    assert (await tick.live.call("clockwork.list"))["items"] == []
    with pytest.raises(Invalid, match="in the past"):
        await tick.live.call("clockwork.preview", rule="at(2027-01-01 09:00)")
    await tick.put()
    with pytest.raises(Invalid, match=r"needs a rule\. Did you mean 'tick'"):
        await tick.call("put", name="Tick", jitter=1)
    with pytest.raises(NotFound, match="Did you mean 'tick'"):
        await tick.call("get", name="tock")
    with pytest.raises(Invalid, match="in the past"):
        await tick.call("pause", until="2027-03-01")


async def test_a_preview_counts_from_after(tick):
    args = {"rule": "every 45 minutes", "zone": "Europe/Berlin", "after": "2027-06-15 09:00"}
    shown = await tick.live.call("clockwork.preview", **args, count=2)
    assert shown["times"] == ["2027-06-15T09:45:00+02:00", "2027-06-15T10:30:00+02:00"]
    assert shown["now"] == "2027-03-01T13:00:00+01:00"


async def test_the_coming_day_is_shown_across_schedules(tick):
    await tick.put("* * * * * *", name="often")
    await tick.put("0 2 * * *", name="nightly")
    await tick.put("0 2 1 1 *", name="yearly")
    await tick.put(name="paused", paused=True)
    day = await tick.live.call("clockwork.upcoming")
    found = [(each["name"], each["count"], len(each["times"])) for each in day["items"]]
    assert (found, day["more"]) == ([("often", 86400, 100), ("nightly", 1, 1)], False)
    assert (await tick.live.call("clockwork.upcoming", limit=1))["more"]


async def test_an_operator_steers_an_admins_shell_but_cannot_edit_it(tick):
    await tick.put(command="shell", args={"script": "true"})
    for edit in [{"args": {"script": "id"}}, {"command": "shell"}, {"clear": ["args"]}]:
        with pytest.raises(Forbidden):
            await tick.call("put", by=OPERATOR, **edit)
    await tick.call("put", by=OPERATOR, rule="0 3 * * *")
    await tick.call("pause", by=OPERATOR)
    run = await tick.call("fire", by=OPERATOR)
    job = await tick.live.ended(run["job"])
    assert (job["state"], job["author"]) == ("succeeded", "admin")


async def test_a_type_that_comes_later_gives_an_operator_no_more_rights(tick):
    await tick.put(command="later", by=OPERATOR)
    tick.live.configure('[job_types.later]\nargv = ["true"]\nrole = "admin"')
    assert (await tick.call("put", jitter=1))["role"] == "operate"
    refused = await tick.live.ended((await tick.call("fire"))["job"])
    assert "needs the admin role" in refused["error"]
    assert (await tick.call("put", command="later"))["role"] == "admin"


@pytest.mark.parametrize(
    ("start", "end", "days"),
    [
        ("2027-02-25", "2027-02-26", ["02-25", "02-26"]),
        ("2027-02-25", "2027-02-26 00:00", ["02-25"]),
        ("yesterday", "yesterday", ["02-28"]),
        ("Saturday", "now", ["02-27", "02-28", "03-01"]),
    ],
)
async def test_a_backfill_includes_the_whole_of_its_last_day(tick, start, end, days):
    await tick.put("0 2 * * *", zone="Europe/Berlin")
    runs = (await tick.call("backfill", start=start, end=end))["items"]
    assert [run["nominal"][5:10] for run in runs] == days


async def test_a_pause_ends_later_today(tick):
    await tick.put()
    for until, time in ("in 2 hours", "14:00"), ("today 6pm", "18:00"):
        assert (await tick.call("pause", until=until))["paused_until"][:16] == f"2027-03-01T{time}"


@on_one_hub(
    ("given", "advice"),
    [
        ({"zone": "PST"}, "'PST'. A short name"),
        ({"zone": "UTC+2"}, "an offset does not say"),
        ({"zone": "Europe/Berlni"}, "Did you mean 'Europe/Berlin'"),
        ({"rule": "0 2 * * * /usr/bin/backup"}, "a command goes in 'command'"),
        ({"rule": "ZONE=UTC 0 2 * * *"}, "a zone in 'zone'"),
        ({"rule": "monday at 9"}, "once or every week"),
        ({"rule": "every second tuesday"}, "'every other"),
        ({"name": "Disk "}, "Remove the blanks"),
    ],
)
async def test_a_common_slip_is_refused_with_advice_that_fits(tick, given, advice):
    with pytest.raises(Invalid, match=advice):
        await tick.put(**given)


async def test_what_is_seldom_meant_is_stored_with_a_warning(tick):
    for given, advice in [
        ({"zone": "est"}, "no summer time"),
        ({"zone": "Etc/GMT+2"}, "is UTC-2"),
        ({"command": "df -h"}, "the job type 'shell'"),
    ]:
        [warning] = (await tick.put(**given))["warnings"]
        assert advice in warning


async def test_an_operators_args_do_not_slip_under_an_admins_command(tick):
    await tick.put(command="noop", args={"script": "echo chosen"}, by=OPERATOR)
    with pytest.raises(Invalid, match="set with the operate role"):
        await tick.call("put", command="shell")
    assert (await tick.call("put", rule="0 3 * * *", command="noop"))["role"] == "operate"
    assert (await tick.call("put", command="shell", args={"script": "true"}))["role"] == "admin"


async def test_a_time_alone_is_the_next_one_and_a_repeated_put_keeps_it(tick):
    assert (await tick.put("at 9am"))["next"] == "2027-03-02T09:00:00+00:00"
    assert not (await tick.put("at 9am"))["changed"]
    for rule, cause in {
        "monday 9am": "once or every week",
        "at 5": "am or pm",
        "tonight at 9am": "not in the night",
        "tonight": "one time of day",
        "next monday": "one time of day",
    }.items():
        with pytest.raises(Invalid, match=cause):
            await tick.put(rule)
