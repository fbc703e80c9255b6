"""The Python face: typed, documented, and the source of the command line's options."""

import inspect
import re
import subprocess
import sys
import textwrap

import pytest
from mypy import api as mypy

import trusttrace
from trusttrace.api import Engine
from trusttrace.api.verbs import documented_arguments
from trusttrace.settings import SettingKeywords, Settings

VERBS = {name: verb for name, verb in inspect.getmembers(Engine) if hasattr(verb, "__wrapped__")}
MISTAKES = [
    'trust.screen("work.csv", treshold=0.9)',
    'trust.load("work.csv", append="yes")',
    'trust.score("w1", role="employer")',
    'trust.select("five")',
    "trusttrace.open(idle_minuts=5)",
]


@pytest.mark.parametrize("name", VERBS)
def test_help_gives_every_argument_the_result_and_an_example(name):
    signature, text = inspect.signature(VERBS[name]), inspect.getdoc(VERBS[name])
    documented = re.findall(r"^ {4}(\w+)", documented_arguments(text), re.MULTILINE)
    assert sorted(documented) == sorted(list(signature.parameters)[1:])
    assert ("Returns:" in text) == (signature.return_annotation is not None)
    assert f"trust.{name}(" in text.partition("Example:")[2]


def test_mypy_passes_every_example_and_fails_every_mistake(tmp_path):
    examples = [textwrap.dedent(inspect.getdoc(verb).partition("Example:\n")[2]) for verb in VERBS.values()]
    (script := tmp_path / "script.py").write_text(
        "\n".join(["import trusttrace", "trust = trusttrace.open()", *MISTAKES, *examples])
    )
    report, _, _ = mypy.run([str(script)])
    lines = {int(line) for line in re.findall(r"script.py:(\d+): error", report)}
    assert lines == set(range(3, 3 + len(MISTAKES))), report


def test_a_wrong_keyword_or_choice_fails_before_any_work(tmp_path):
    with trusttrace.open(tmp_path / "workspace") as trust:
        with pytest.raises(TypeError, match="treshold"):
            trust.screen("work.csv", treshold=0.9)
        with pytest.raises(trusttrace.InputError, match=r"no role 'employer'. Use 'worker' or 'requester'"):
            trust.score("w1", role="employer")
    assert not (tmp_path / "workspace").exists()


def test_open_takes_every_setting():
    assert {*SettingKeywords.__annotations__, "uri"} == set(Settings.model_fields)


def test_help_imports_nothing_heavy():
    code = (
        "import sys, trusttrace.cli.main; print(*{'numpy', 'pandas', 'neo4j', 'pydantic'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
