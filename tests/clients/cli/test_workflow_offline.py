"""`tockwork workflow validate` and `graph`, which need no Hub."""

import re

from tests.support.flows import EXAMPLES, write_flow

TEMPLATE = """#!jinja2
[scheduler]
allow implicit tasks = True
[scheduling]
[[graph]]
R1 = {{ A }} => {{ B }} => {{ C }}
"""


def test_validating_loads_neither_the_server_nor_its_database(cli):
    done = cli("workflow", "validate", EXAMPLES / "forecast", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert done.stdout == "Valid. Tasks: 8.\n"
    assert "tockwork_tasks.workflow.offline" in done.stderr
    assert not re.search(r"\| +(aiohttp|sqlalchemy|jsonschema|jinja2|rich)\b", done.stderr)
    assert not cli.home.exists()


def test_a_fault_is_refused_with_its_line(cli, tmp_path):
    folder = write_flow(tmp_path / "flow", "a", more="[[a]]\nscrpit = true")
    error = cli.json("workflow", "validate", folder / "flow.cylc", status=2)["error"]
    assert re.search("flow.cylc, line 10.*script", error["message"])


def test_variables_come_from_the_site_then_a_file_then_the_command_line(cli, tmp_path):
    cli.home.mkdir()
    (cli.home / "global.cylc").write_text("[template variables]\nA = 'site'\nB = 'site'")
    (tmp_path / "vars").write_bytes(b"\xef\xbb\xbfB = 'file'\r\n\r\n# note\r\nC='file'\r\n")
    (tmp_path / "alone.cylc").write_text(TEMPLATE)
    args = tmp_path / "alone.cylc", "-s", "C='line'", "--set-file", tmp_path / "vars"
    assert cli.json("workflow", "graph", *args) == {
        "nodes": ["1/file", "1/line", "1/site"],
        "edges": [["1/file", "1/line"], ["1/site", "1/file"]],
    }


def test_a_graph_is_printed_as_text_dot_or_mermaid(cli, tmp_path):
    more = "[scheduling]\ncycling mode = integer"
    folder = write_flow(tmp_path / "flow", "a => b\nc", more=more, recurrence="P1")

    def graph(*args):
        return cli("workflow", "graph", folder, "--start=7", "--stop=7", *args).stdout

    assert graph() == "7/a => 7/b\n7/c\n"
    assert '"7/a" -> "7/b"' in graph("--format=dot")
    assert graph("--format=Mermaid").startswith('flowchart TD\n  n0["7/a"]')


def test_a_template_knows_the_name_that_the_hub_would_give_it(cli, tmp_path):
    (tmp_path / "tides.cylc").write_text(TEMPLATE.replace("A }}", "environ.CYLC_WORKFLOW_NAME }}"))
    printed = cli("workflow", "graph", tmp_path / "tides.cylc", "-s", "B=2", "-s", "C=3").stdout
    assert "1/tides => 1/2" in printed
