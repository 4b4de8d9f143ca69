from graphlib import TopologicalSorter

import grimp


def test_no_file_imports_itself_by_any_path():
    """Imports inside functions and for type checking count. The root only lists public names."""
    graph = grimp.build_graph("glyphlab", cache_dir=None)
    files = graph.modules - {"glyphlab"}
    imports = {name: graph.find_modules_directly_imported_by(name) & files for name in files}
    assert set(TopologicalSorter(imports).static_order()) == files
