from collections import namedtuple
from functools import cache

import pytest
from tiny import tiny_model

from gistkit_cli import main

Done = namedtuple("Done", "code out err")


@pytest.fixture
def gistkit(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Done(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def lead(folder_of):
    """Options that pick the first sentences, and need no download."""
    return "--model", folder_of("bert_ext"), "--extractor", "lead"


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    """The folder of a tiny model of a type."""

    @cache
    def saved(model_type):
        folder = tmp_path_factory.mktemp(model_type)
        for part in tiny_model(model_type):
            part.save_pretrained(folder)
        return folder

    return saved
