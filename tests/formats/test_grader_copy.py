"""The copy of the grader in an exported task, given only the libraries that its image has."""

import subprocess
import sys

import pytest

from physassay.formats.harbor import export
from physassay.sandbox import libraries

IMPORT_ALL = """
import importlib, pkgutil, sys
sys.path += sys.argv[1:]
import physassay.formats.harbor.verifier, physassay.grading as grading
for module in pkgutil.walk_packages(grading.__path__, "physassay.grading."):
    print(importlib.import_module(module.name).__name__)
"""


def test_every_module_of_the_grader_loads_there(tmp_path):
    (tmp_path / "grader.zip").write_bytes(export._grader())
    subprocess.run([sys.executable, "-m", "zipfile", "-e", "grader.zip", "."], cwd=tmp_path)
    for path in libraries.installed((*libraries.FOR_AGENTS, *libraries.FOR_GRADER)):
        (tmp_path / path.name).symlink_to(path)
    loaded = subprocess.check_output([sys.executable, "-IS", "-c", IMPORT_ALL, tmp_path], text=True)
    assert "physassay.grading.algebra.equivalence" in loaded.split()


def test_source_that_has_moved_is_an_error():
    with pytest.raises(FileNotFoundError, match="engines"):
        libraries.own(["values", "engines/*.py"])
