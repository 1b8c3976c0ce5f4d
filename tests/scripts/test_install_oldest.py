from importlib.metadata import version

import install_oldest
from packaging.version import Version


def test_every_dependency_has_a_floor_that_the_installed_version_meets():
    floors = install_oldest.floors()
    assert {"torch", "sentencex", "pysubs2", "fastapi"} <= floors.keys()
    assert [name for name, lowest in floors.items() if Version(version(name)) < Version(lowest)] == []
