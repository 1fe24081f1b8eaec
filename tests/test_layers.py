"""The code has one direction."""

from graphlib import TopologicalSorter

import grimp


def test_no_two_files_import_each_other():
    graph = grimp.build_graph("medsens", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
