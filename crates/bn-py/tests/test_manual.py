"""The docs' Python examples, and the type stubs."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python.md",
        "docs/modelling.md",
        "docs/presenting.md",
        "docs/decisions.md",
        "docs/time.md",
        "docs/classifying.md",
    ],
)
def test_examples_print_what_they_show(page, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    text = "\n".join(
        re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    )
    test = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(
        optionflags=doctest.NORMALIZE_WHITESPACE
    ).run(test)
    assert attempted and not failed


def test_the_stubs_match_the_module(tmp_path):
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_missing_imports = True\n")
    command = ["-m", "mypy.stubtest", "--mypy-config-file", "mypy.ini", "bnrs._core"]
    subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
