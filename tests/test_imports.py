"""import-linter holds the layers. This holds what lies within one."""

from graphlib import TopologicalSorter

import grimp

PACKAGES = "tockwork", "tockwork_cli", "tockwork_mcp", "tockwork_server", "tockwork_tasks"


def test_no_modules_import_each_other_in_a_circle_even_for_type_checking():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {it: graph.find_modules_directly_imported_by(it) - {it} for it in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 300
