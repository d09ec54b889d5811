"""Delivery to real SMTP and HTTP servers."""

import asyncio
import io
import json
import logging

import pytest

from tests.support.hubs import READER, Clock
from tests.support.receivers import PASSWORD, mailbox, notifiers, webhook
from tests.support.waiting import eventually
from tockwork_server import settings
from tockwork_server.errors import Invalid
from tockwork_server.notices import deliveries, inbox
from tockwork_server.notices.notifiers import send
from tockwork_tasks.inbox import dispatcher, sending

TRICKY = "<b>5 & 6</b> <!channel> *é*\r\nBcc: other@example.org"


@pytest.fixture
async def hook():
    async with webhook() as receiver:
        yield receiver


@pytest.fixture
async def mail():
    async with mailbox() as receiver:
        yield receiver


@pytest.fixture
def hub_log(caplog):
    """All that reaches the root logger. pytest's own capture also hears loggers that are cut off."""
    caplog.set_level(logging.WARNING, "aiohttp.access")  # the receiver's
    caplog.set_level(logging.DEBUG)
    handler = logging.StreamHandler(io.StringIO())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


async def post(live, subject="Backup", notify=None, times=1):
    notice = inbox.Notice("schedule.failed", subject, f"{subject} failed.", notify=notify)
    await live.hub.store.write(lambda tx: [live.hub.inbox.post(tx, notice) for _ in range(times)])


async def statuses(live):
    items = (await live.call("inbox.list", all=True))["items"]
    return [each for item in reversed(items) for each in item["deliveries"]]


async def reaches(live, **wanted):
    """The latest status of each delivery, once all of them are as wanted."""

    async def look():
        found = await statuses(live)
        return all(wanted.items() <= each.items() for each in found) and found

    return await eventually(look)


def later(live, seconds):
    live.clock.step(seconds)
    live.hub.store.signals.wake([deliveries.TOPIC])


async def test_a_notice_goes_to_all_notifiers_or_to_those_chosen(start_hub, database, hook, mail):
    live = await start_hub(database=database, settings=notifiers(hook=hook.url, mail=mail.url))
    assert (await live.call("notifier.list", by=READER))["items"] == [
        {"name": "hook"},
        {"name": "mail"},
    ]
    await post(live, "None", notify=[])
    await post(live, "All")
    job = await live.run("shell", {"script": "exit 1"}, notify=["mail"])
    assert len(await reaches(live, state="sent", tries=1)) == 3
    assert [(each["title"], each["message"]) for each in hook.got] == [
        ("tockwork: schedule.failed: All", "All failed.")
    ]
    assert f"Job {job['id']} (shell) ended as failed" in mail.got[1].get_content()


@pytest.mark.parametrize("usual", ["link", "elsewhere"])
async def test_a_delivered_command_names_the_base_folder_unless_it_is_the_usual_one(
    start_hub, hook, tmp_path, usual
):
    (tmp_path / "link").symlink_to(tmp_path / "home")
    live = await start_hub(settings=notifiers(hook=hook.url), usual_home=tmp_path / usual)
    job = await live.run("shell", {"script": "exit 1"}, notify=["hook"])
    await reaches(live, state="sent")
    option = "" if usual == "link" else f" --home {live.hub.home.root}"
    assert hook.got[0]["message"].endswith(f"\ntockwork{option} job retry {job['id']}")


async def test_a_users_text_stays_text_in_mail_and_slack(start_hub, hook, mail, monkeypatch):
    slack = "apprise.plugins.slack.NotifySlack.webhook_url"
    monkeypatch.setattr(slack, f"http://127.0.0.1:{hook.port}")
    urls = {"mail": mail.url, "html": f"{mail.url}&format=html", "slack": "slack://T1/B2/C3?rto=60"}
    live = await start_hub(settings=notifiers(**urls))
    for name in urls:
        job = await live.run("notify", {"message": TRICKY, "to": name})
        assert [each["state"] for each in job["result"]["deliveries"]] == ["sent"]
    plain, html = mail.got
    assert (plain.get_content_type(), plain.get_content().strip()) == ("text/plain", TRICKY)
    assert (plain["Bcc"], plain["Subject"]) == (None, "tockwork: " + " ".join(TRICKY.split()))
    assert "&lt;b&gt;5" in html.get_body(["html"]).get_content()
    [said] = hook.got
    assert (said["mrkdwn"], "<" in json.dumps(said)) == (False, False)
    assert "&lt;!channel&gt;" in said["attachments"][0]["text"]


@pytest.fixture
async def discord(start_hub, hook, monkeypatch):
    """A Hub whose one notifier is Discord, for which `hook` stands in."""
    stand_in = f"http://127.0.0.1:{hook.port}"
    monkeypatch.setattr("apprise.plugins.discord.NotifyDiscord.notify_url", stand_in)
    return await start_hub(settings=notifiers(chat=f"discord://{'1' * 18}/{'t' * 68}"))


async def test_discord_is_sent_no_markdown_and_no_mention(discord, hook):
    message = "# **a** [b](c) ||d|| @everyone <@1> me@example.org https://example.org/a_b"
    await discord.run("notify", {"message": message})
    assert hook.got[0]["content"].splitlines()[1] == (
        r"\# \*\*a\*\* \[b\](c) \|\|d\|\| "
        "@\u200beveryone \\<@\u200b1\\> me@example.org https://example.org/a_b"
    )


@pytest.mark.parametrize("text", ["word ", "*", "é"])
async def test_a_notice_is_cut_to_what_its_service_takes(discord, hook, text):
    message = (text * 3000)[:3000].strip()
    await discord.run("notify", {"message": message})
    [sent] = hook.got
    assert 1900 < len(sent["content"]) <= 2000
    assert (await discord.call("inbox.list"))["items"][0]["message"] == message


async def test_a_receiver_that_answers_after_five_seconds_gets_one_message(start_hub, hook):
    live = await start_hub(settings=notifiers(hook=hook.url.partition("?")[0]))
    hook.open.clear()
    await post(live)
    await eventually(lambda: hook.tries)
    asyncio.get_running_loop().call_later(5, hook.open.set)
    await reaches(live, state="sent", tries=1)
    assert hook.tries == 1


@pytest.mark.parametrize(("refusal", "cause"), [(None, "did not answer in time"), (413, "413")])
async def test_what_no_retry_mends_is_tried_twice(start_hub, hook, refusal, cause):
    live = await start_hub(settings=notifiers(hook=hook.url.replace("rto=60", "rto=0.5")))
    hook.refusal = refusal
    if not refusal:
        hook.open.clear()
    await post(live)
    await reaches(live, state="pending", tries=1)
    later(live, 2)
    [status] = await reaches(live, state="failed", tries=2)
    assert cause in status["error"]
    assert "given up" in (await live.call("inbox.list"))["items"][0]["message"]


async def test_repeats_send_one_message_an_hour_and_a_nightly_failure_one_a_night(start_hub, hook):
    live = await start_hub(settings=notifiers(hook=hook.url))
    await post(live)
    await reaches(live, state="sent")
    await post(live, times=200)
    await post(live, "Other")  # it is sent in the order of what is due, so none is due before it
    assert (await hook.has(2))[1]["message"] == "Other failed."
    held = (await statuses(live))[0]
    assert (held["state"], bool(held["sent"]), bool(held["next_try"])) == ("pending", True, True)
    later(live, 3600)
    assert "201 times" in (await hook.has(3))[2]["message"]
    for night in (1, 2):
        await reaches(live, state="sent")
        later(live, 86400)
        await post(live)
        assert f"{201 + night} times" in (await hook.has(3 + night))[-1]["message"]
    assert len(hook.got) == 5


async def test_an_ack_drops_a_held_repeat_but_not_a_first_message(start_hub, hook):
    live = await start_hub(settings=notifiers(hook=hook.url))
    await post(live)
    await reaches(live, state="sent")
    hook.open.clear()
    for subject in ("Backup", "Second", "Third"):
        await post(live, subject)
    await live.call("inbox.ack", all=True)
    hook.open.set()
    await reaches(live, state="sent")
    assert [each["message"].split()[0] for each in hook.got] == ["Backup", "Second", "Third"]


async def test_the_same_reminder_is_sent_each_time(start_hub, hook):
    live = await start_hub(settings=notifiers(hook=hook.url))
    for _ in range(2):
        await live.run("notify", {"message": "Stretch."})
    assert [each["message"] for each in hook.got] == ["Stretch.", "Stretch."]


async def test_a_failed_delivery_survives_a_restart_and_shows_no_secret(
    start_hub, database, hook, mail, hub_log
):
    async with webhook() as gone:
        pass
    hook.refusal, mail.refusal = 503, 451
    live = await start_hub(
        database=database, settings=notifiers(gone=gone.url, hook=hook.url, mail=mail.url)
    )
    job = await live.run("notify", {"message": "Hello"})
    assert [each["error"] for each in job["result"]["deliveries"]] == [
        "Its server refused the connection.",
        "Its server answered with HTTP status 503.",
        "Its mail server answered with code 451.",
    ]
    await live.stop()
    hook.refusal = mail.refusal = None
    live.configure(notifiers(hook=hook.url, mail=mail.url))
    live.clock.step(1800)
    await live.start()
    found = await reaches(live, next_try=None)
    await eventually(lambda: hook.got and mail.got)
    assert found[0]["error"] == "No node has this notifier any more."
    assert (len(hook.got), len(mail.got)) == (1, 1)
    assert PASSWORD not in hub_log.getvalue() + json.dumps([job, found])


async def test_retries_back_off_are_reported_and_end(start_hub, hook, monkeypatch):
    monkeypatch.setattr(sending, "MOST_TRIES", 6)
    hook.refusal = 500
    (clock := Clock()).freeze(1_800_000_000)
    live = await start_hub(settings=notifiers(hook=hook.url), clock=clock)
    await post(live)
    for tries, due in enumerate(["00:02", "00:06", "00:14", "00:30", "01:02"], 1):
        [status] = await reaches(live, state="pending", tries=tries)
        assert status["next_try"] == f"2027-01-15T08:{due}+00:00"
        later(live, 2**tries)
    await reaches(live, state="failed", tries=6)
    report = (await live.call("inbox.list"))["items"][0]
    assert (report["kind"], report["count"], report["deliveries"]) == ("notifier.failing", 2, [])
    assert "given up" in report["message"]


async def test_a_notifier_that_hangs_holds_up_no_other_and_a_stop_waits(start_hub, hook, mail):
    hook.open.clear()
    live = await start_hub(settings=notifiers(hook=hook.url, mail=mail.url))
    await post(live, "One")
    await post(live, "Two", notify=["mail"])
    await mail.has(2)
    await eventually(lambda: hook.tries)
    asyncio.get_running_loop().call_later(0.2, hook.open.set)
    await live.restart()
    await reaches(live, state="sent", tries=1)
    assert hook.tries == 1


async def test_a_send_that_was_cut_short_is_repeated(start_hub, hook, monkeypatch):
    monkeypatch.setattr(dispatcher, "STOP_GRACE", 0)
    hook.open.clear()
    live = await start_hub(settings=notifiers(hook=hook.url))
    await post(live)
    await eventually(lambda: hook.tries)
    await live.restart()
    hook.open.set()
    await reaches(live, state="sent", tries=2)


async def test_nodes_deliver_for_each_other_and_each_message_goes_once(
    start_hub, postgres, hook, mail
):
    database = postgres.new_database()
    a = await start_hub("a", node="a", database=database, settings=notifiers(hook=hook.url))
    both = notifiers(hook=hook.url, mail=mail.url)
    await start_hub("b", node="b", database=database, settings=both)
    await eventually(lambda: a.hub.shared.notifiers == ["hook", "mail"])
    for n in range(8):
        await post(a, f"S{n}", notify=["hook"] if n else None)
    job = await a.run("notify", {"message": "Hi", "to": "mail"}, node="a")
    assert job["state"] == "succeeded"
    await reaches(a, state="sent", tries=1)
    assert sorted(each["message"] for each in hook.got) == [f"S{n} failed." for n in range(8)]
    assert len(mail.got) == 2


@pytest.mark.parametrize(
    ("toml", "key"),
    [
        (notifiers(ops=f"nonesuch://me:{PASSWORD}@127.0.0.1"), "notifiers.ops.url"),
        (notifiers(ops=f"slack://{PASSWORD}!/"), "notifiers.ops.url"),
        (notifiers(ops=""), "notifiers.ops.url"),
        (f'[notifiers]\nops = "json://me:{PASSWORD}@127.0.0.1"', "notifiers.ops.url"),
        (f'[notifiers.ops]\nurl = ["json://me:{PASSWORD}@127.0.0.1"]', "notifiers.ops.url"),
        (f'notifiers = ["json://me:{PASSWORD}@127.0.0.1"]', "notifiers"),
    ],
)
def test_a_bad_notifier_is_refused_by_its_key_and_never_quoted(toml, key, hub_log):
    with pytest.raises(Invalid, match=key) as refusal:
        settings.parse(toml)
    assert refusal.value.field == key
    assert PASSWORD not in refusal.value.message + hub_log.getvalue()


async def flapping(start_hub, hook, tmp_path, **options):
    """A Hub, and a function that runs its schedule once, to fail or to succeed."""
    live = await start_hub(settings=notifiers(hook=hook.url), **options)
    status = tmp_path / "status"
    args = {"script": f"exit $(cat {status})"}
    await live.call("clockwork.put", name="B", rule="@yearly", command="shell", args=args)

    async def run(*codes):
        for code in codes:
            status.write_text(str(code))
            await live.ended((await live.call("clockwork.fire", name="B"))["job"])

    return live, run


def kinds(hook):
    return [each["title"].split(": ")[1].removeprefix("schedule.") for each in hook.got]


async def test_a_recovery_does_not_overtake_its_failure(start_hub, database, hook, tmp_path):
    live, run = await flapping(start_hub, hook, tmp_path, database=database)
    live.clock.freeze(live.clock())
    hook.refusal = 503
    await run(1)
    await reaches(live, state="pending", tries=1)
    hook.refusal = None
    later(live, 1)
    await run(0)
    await post(live, "Other")
    await hook.has(1)
    assert hook.got[0]["message"] == "Other failed."
    later(live, 60)
    await hook.has(3)
    assert kinds(hook)[1:] == ["failed", "recovered"]


@pytest.mark.parametrize(
    ("codes", "last"),
    [((1, 1, 0), []), ((1, 0, 1, 0, 1), ["failed"]), ((1, 0, 1, 0), ["recovered"])],
)
async def test_a_held_repeat_is_sent_only_if_still_true(start_hub, hook, tmp_path, codes, last):
    live, run = await flapping(start_hub, hook, tmp_path)
    await run(codes[0])
    await hook.has(1)
    for code in codes[1:]:
        await run(code)
        await hook.has(1 if code else 2)
    later(live, deliveries.QUIET + 1)
    await reaches(live, state="sent")
    assert kinds(hook) == ["failed", "recovered", *last]


async def test_a_recipient_that_is_refused_for_good_does_not_have_the_others_flooded(mail):
    async def handle_rcpt(server, session, envelope, address, options):
        envelope.rcpt_tos += [address]
        return "550 no such user" if address.startswith("gone") else "250 OK"

    mail.handle_RCPT = handle_rcpt
    both = mail.url.replace("to=ops", "to=gone@example.org,ops")
    failure = await asyncio.to_thread(send, both, "Title", "Body")
    assert (len(mail.got), failure.is_final_if_repeated) == (1, True)
    alone = await asyncio.to_thread(send, mail.url.replace("ops@", "gone@"), "Title", "Body")
    assert not alone.is_final_if_repeated
    copied = await asyncio.to_thread(send, f"{mail.url}&cc=gone@example.org", "Title", "Body")
    assert (len(mail.got), copied.is_final_if_repeated) == (2, True)
    nobody = await asyncio.to_thread(send, mail.url.replace("ops@", "ops."), "Title", "Body")
    assert nobody.message == "Its URL names no valid recipient."


async def test_a_status_belongs_to_its_own_send(hook):
    async with webhook() as gone:
        pass
    hook.refusal = 413
    failures = await asyncio.to_thread(lambda: [send(it.url, "", "Hi") for it in (hook, gone)])
    assert failures == [
        ("Its server answered with HTTP status 413.", "message_refused"),
        ("Its server refused the connection.", "other"),
    ]
