"""tockwork apply"""

from tests.support.plans import step

FILE = """\
name: site
steps:
  - task: clockwork.put
    args:
      name: Backup
      rule: 0 7 * * *
      zone: UTC
      command: shell
      timeout: 60
      args: {script: "cd /srv\\nbackup photos\\nsync"}
  - task: queue.put
    args: {name: narrow, limit: 1}
"""
CHECKED = """\
  schedule 'Backup' (changed, after an edit outside this file)
      args.script:
        | cd /srv
-       | backup photos
+       | backup music
        | sync
-     retries: 2
+     retries: 0
-     timeout: 60

- queue 'narrow' (removed)
-     limit: 1

site: 1 would be changed, 1 would be removed, 0 as the file says. Nothing was changed.
"""


def test_a_check_reads_as_a_diff_and_a_clash_names_its_line(serve):
    hub = serve()
    assert "site: 2 created, 0 as the file says." in hub.cli("apply", "-", input=FILE).stdout
    hub.client.call("clockwork.put", name="Backup", retries=2)
    edited = FILE.partition("  - task: queue")[0].replace("photos", "music")
    edited = edited.replace("      timeout: 60\n", "")
    assert hub.cli("apply", "-", "--check", input=edited).stdout == CHECKED
    said = hub.cli("apply", "-", input=FILE.replace("site", "copy"), status=2).stderr
    assert (
        "<stdin>:5: Step 1 (clockwork.put): The schedule 'Backup' belongs to the file 'site'"
        in said
    )


def test_it_takes_what_export_and_import_write(serve):
    hub, other = serve(), serve("other")
    crontab = hub.cli("import", "crontab", "-", input="@daily echo ${a.b}\n").stdout
    assert len(hub.cli.json("apply", "-", input=crontab)["changes"]) == 1
    inner = [step("job.submit", command="noop", args={"x": "${vars.x}"})]
    hub.client.call("plan.put", name="p", plan=inner)
    hub.client.call("workflow.put", name="w", definition={"graph": "a", "tasks": {"a": {}}})
    hub.client.call("clockwork.put", name="c", rule="in 20 days", command="noop")
    hub.client.call("clockwork.pause", name="c", until="2200-01-01T00:00Z")

    exported = hub.cli("export").stdout
    other.cli("apply", "-", input=exported)
    assert other.cli("export").stdout == exported
    taken = hub.cli.json("apply", "-", "--take-over", input=exported)["changes"]
    assert [(each["effect"], each["fields"]) for each in taken] == [("taken over", [])] * 4
