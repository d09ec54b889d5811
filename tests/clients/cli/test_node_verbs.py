"""tockwork node"""


def test_a_node_is_listed_condemned_and_restored(served):
    name = served.client.node.list()["items"][0]["name"]
    assert "up, condemned" in served.cli("node", "condemn", name).stdout
    assert served.cli.json("node", "restore", name)["condemned"] is None
    assert served.cli("node", "list").stdout.splitlines()[1].split()[:2] == [name, "up"]
    assert "Only one that is down" in served.cli("node", "forget", name, status=2).stderr


def test_settings_are_typed_as_people_do_and_given_back(served):
    found = served.cli.json("node", "settings", "-s", "transfer = True", "-s", "max_load=99.5")
    assert (found["transfer"], found["max_load"]) == (True, 99.5)
    assert "max_load" not in served.cli("node", "settings", "-s", "max_load=").stdout
    assert "slots" in served.cli("node", "settings", "-s", "slots=many", status=2).stderr
