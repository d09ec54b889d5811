"""What the tutorial and the recipes promise comes of their examples."""

import subprocess

from tests.support.manual import ROOT, blocks
from tests.support.readers import follow_page
from tests.support.receivers import notifiers, webhook
from tests.support.websites import website

TUTORIAL, RECIPES = ROOT / "docs/tutorial.md", ROOT / "docs/recipes.md"


async def fired(live, name):
    return await live.ended((await live.call("clockwork.fire", name=name))["job"])


def block_with(page, text):
    [block] = [each for each in blocks(page) if text in each.text and each.language == "sh"]
    return block.text


async def test_the_tutorials_failure_and_recovery_reach_its_reader(reader):
    async with webhook() as phone:
        reader.live.configure(notifiers(phone=phone.url))
        await follow_page(reader, TUTORIAL)
        proposed, failed, mended = (each["message"] for each in (await phone.has(3))[:3])
    assert "tockwork approve 1" in proposed
    assert ("'Notes'" in failed, "tour/notes" in failed) == (True, True)
    assert "'Notes' works again" in mended
    assert (reader.folder / "tour/backup/today.txt").read_text() == "Buy tea.\n"


async def test_the_tutorials_typed_proposal_is_the_assistants(reader):
    await reader.sh(block_with(TUTORIAL, "--propose"))
    [asked] = [each for each in blocks(TUTORIAL) if each.text.startswith("plan_propose")]
    await reader.chat(asked.text)
    typed, chatted = [(await reader.live.call("plan.review", id=id))["runs"] for id in (1, 2)]
    assert typed == chatted


async def test_the_recipes_do_what_they_say(reader):
    live = reader.live
    async with webhook() as phone, website() as monitor:
        live.configure(notifiers(phone=phone.url))
        keep_url = block_with(RECIPES, "umask").replace("https://monitor.example.org", monitor.url)
        subprocess.run(["bash", "-c", keep_url], check=True)
        await follow_page(reader, RECIPES)
        for name in ("Shop", "Heartbeat", "Briefing"):
            assert (await fired(live, name))["state"] == "succeeded", name
        [briefing] = await phone.has(1)
    assert "You asked: What changed in ~/notes since yesterday?" in briefing["message"]
    assert "this call has read" in briefing["message"]
    assert monitor.visits[0].path == "/ping/YOUR-KEY"
