"""What the contracts in pyproject.toml cannot see."""

import graphlib

import grimp


def test_no_circle_goes_through_a_package_s_own_module():
    """`acyclic_siblings` compares a package's children, and so passes over its __init__.py."""
    graph = grimp.build_graph("physassay", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # its error names the circle
    assert order.index("physassay.grading.kinds.number") < order.index("physassay.grading.kinds")
