"""global.cylc in a base folder."""


def write_site(node, text):
    """`; ` ends a line."""
    (node.home / "global.cylc").write_text(text.replace("; ", "\n"))


def run_hosts(node, text):
    write_site(node, f"[scheduler]; [[run hosts]]; {text}")
