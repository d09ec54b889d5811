"""tockwork approve"""

from tests.support.plans import step


def test_the_owner_is_shown_a_proposal_and_decides(serve, cli):
    hub = serve().client
    for name in "One", "Two", "Three":
        args = {"script": "echo \u202ehello\nrm -i x"}
        put = step("clockwork.put", name=name, rule="@weekly", command="shell", args=args)
        hub.call("plan.propose", plan=put, reason=f"For {name}.")

    unanswered = cli("approve", 1, status=1)
    assert "Its reason: For One." in unanswered.stdout
    assert "| echo <U+202E>hello\n        | rm -i x\n" in unanswered.stdout
    assert "Nothing was decided" in unanswered.stderr
    cli("approve", 1, "--yes", env={"TOCKWORK_JOB_ID": "7"}, status=2)

    hub.call("clockwork.put", name="One", rule="@daily", command="noop")
    assert "has changed since it was proposed" in cli("approve", 1, "--yes", status=2).stderr
    assert "rule: @daily" in cli("approve", input="Y\nno\n\n").stdout
    states = [each["state"] for each in hub.call("plan.proposals")["items"]]
    assert states == ["pending", "rejected", "approved"]
    assert hub.call("clockwork.get", name="One")["command"] == "shell"
    decided = cli("approve", 1, status=1).stdout
    assert ("It asked to run:" in decided, "would replace" in decided) == (True, False)
    assert cli.json("approve", 3, "--yes")["state"] == "succeeded"
