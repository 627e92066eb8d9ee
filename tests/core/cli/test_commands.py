import errno
import json
import re
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from ngramlab import api
from ngramlab.api.settings import ModelSettings
from ngramlab.cli import main
from ngramlab.cli.display import Bars, Lines
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.registry import installed
from support.experiments import SPEC, WORKED, command, made_up_documents, write_experiment


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("\n".join(WORKED))


def commands(group=main, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        yield (*path, name)
        if isinstance(inner := group.get_command(context, name), click.Group):
            yield from commands(inner, (*path, name))


@pytest.mark.parametrize("path", [(), *commands()], ids=" ".join)
def test_every_help_has_an_example(path):
    assert re.search(rf"Examples?:\n +ngramlab {' '.join(path)}", command(*path, "--help").stdout)


def imported_by(*arguments):
    code = (
        "import sys; from ngramlab.cli import main; "
        "assert not main(standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    return set(done.stdout.decode().split("\n")[-2].split())


def test_commands_import_only_what_they_need(tmp_path):
    assert not imported_by("--help") & {"numpy", "pydantic", "rich", "pluggy"}
    heavy = {"matplotlib", "jinja2", "rich", "scipy.stats", "simplemma", "lxml", "bs4"}
    unused = {"numba", "pandas", "chardet"}
    assert not imported_by("check", write_experiment(tmp_path)) & (heavy | unused)
    assert not imported_by("schema") & {"numpy", "pyarrow"}
    words = imported_by("words", "a.txt", "--tokenizer", "whitespace", "-o", "w.parquet")
    assert not words & (heavy | {"ruamel.yaml", "pandas"})


def test_words_go_to_standard_output_and_progress_does_not():
    flags = ["--reader", "{type: lines}", "--weighting", "model", "--min-count", 2]
    result = command("words", "a.txt", "--smoothing", "witten-bell", *flags)
    header, first, *rest = [line.split("\t") for line in result.stdout.splitlines()]
    assert header == ["model", "word", "count", "unigram_bits", "context_bits"]
    assert (first[:3], len(rest)) == (["witten-bell", "c", "5"], 2)
    assert float(first[4]) == pytest.approx(0.8360413)


def test_count_then_explain_then_cache():
    assert command("count", "a.txt", "--reader", "lines", "-o", "store").exit_code == 0
    said = command("explain", "D", "store", "--cache-dir", "kept").stdout
    assert "d under ml: count 1, 4.392 bits alone, 1.000 bits in context" in said
    assert "b a" in said
    assert "values" in command("cache", "--cache-dir", "kept").stdout
    assert "Freed" in command("cache", "clear", "--cache-dir", "kept").stdout
    assert "values" not in command("cache", "--cache-dir", "kept").stdout


def test_correlate_reads_a_spreadsheets_table(tmp_path):
    rows = zip([2, 3, 3, 4, 6, 7, 9], [4, 3, 2, 8, 2, 9, 7], [1, 4, 8, 7, 5, 13, 14], strict=True)
    (tmp_path / "t.csv").write_text("Y;X;Z\n" + "".join(f"{y};{x},5;{z}\n" for y, x, z in rows))
    columns = ["--outcome", "y", "--baseline", "z", "--predictor", "x"]
    result = command("correlate", "t.csv", *columns, "-o", "out.tsv")
    assert "For " in result.stdout
    assert "\t0.42727272" in (tmp_path / "out.tsv").read_text()


def test_correlate_names_the_users_columns_in_its_verdict(tmp_path):
    # Age ranks the words as the outcome does, and the other column has little to do with it.
    rows = [f"{i},{i + i % 2 * 1.5},{i * 37 % 61 + i / 9}" for i in range(60)]
    (tmp_path / "t.csv").write_text("\n".join(["y,age,gpt2", *rows]))
    flags = ["--outcome", "y", "--baseline", "age", "--predictor", "gpt2", "--replications", 200]
    assert "favour ‘age’ over ‘gpt2’" in command("correlate", "t.csv", *flags).stdout


def test_from_init_to_a_report(tmp_path):
    assert command("init").exit_code == 0
    spec = tmp_path / "experiment.yaml"
    schema = re.match(r"# yaml-language-server: \$schema=(.*)", spec.read_text("utf-8"))[1]
    assert json.loads((tmp_path / schema).read_bytes()) == json.loads(command("schema").stdout)
    missing = command("check", spec)
    assert (missing.exit_code, "EDIT" in missing.stderr) == (2, True)

    (tmp_path / "corpus").mkdir()
    words = "the of and to in is was he for it with as his house garden morning together".split()  # noqa: SIM905
    for number, text in enumerate(made_up_documents(8)):
        english = [words[sum(word.encode()) % len(words)] for word in text.split()]
        (tmp_path / "corpus" / f"{number}.txt").write_text(" ".join(english))
    assert "8 files" in command("check", spec).stdout
    result = command("run", spec)
    assert result.exit_code == 0, result.stderr
    assert "comparisons" in result.stdout
    figures = tmp_path / "experiment-results" / "figures"
    assert {file.suffix for file in figures.iterdir()} == {".svg", ".pdf", ".png"}


@pytest.mark.parametrize("arguments", [("init", "-o", "demo.yaml"), ("demo", "-o", ".")])
def test_a_spec_of_the_users_is_not_replaced(tmp_path, arguments):
    (tmp_path / "demo.yaml").write_text(SPEC)
    assert command(*arguments).exit_code == 2
    assert (tmp_path / "demo.yaml").read_text() == SPEC


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("wrods",), "did you mean `words`?"),
        (("words", "b.txt"), "there is no file"),
        (("words", "a.txt", "--order", -1), "order is -1"),
        (("words", "a.txt", "--smoothing", "witen-bell"), "did you mean `witten-bell`?"),
        (("words", "a.txt", "--reader", "{type: lines"), "--reader:1: this is not YAML"),
        (("words", "a.txt", "--workers", 0), "workers is 0"),
        (("words", "a.txt", "--plugin", "none.py"), "no such Python file"),
        (("run", "none.yaml"), "no such spec file"),
        (("plugins", "list", "smother"), "did you mean `smoother`?"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, said):
    result = command(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_a_bad_variable_is_bad_input(monkeypatch):
    monkeypatch.setenv("NGRAMLAB_WORKERS", "many")
    result = command("words", "a.txt")
    assert (result.exit_code, "NGRAMLAB_WORKERS is `many`" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (KeyboardInterrupt(), "interrupted"),
        (OSError(errno.ENOSPC, "No space"), "the disk is full"),
        (MemoryError(), "out of memory"),
        (ZeroDivisionError("oops"), "an unexpected ZeroDivisionError: oops"),
    ],
)
def test_other_failures_are_one_message_and_status_1(monkeypatch, failure, said):
    def fail(**_):
        raise failure

    monkeypatch.setattr(api, "words", fail)
    result = command("words", "a.txt")
    assert (result.exit_code, result.stderr.split("\n")[0]) == (1, f"error: {said}")


def test_a_closed_pipe_ends_quietly():
    arguments = [sys.executable, "-m", "ngramlab.cli", "words", "a.txt"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 1


PLUGIN = '''
from typing import ClassVar
import ngramlab

class Half(ngramlab.Smoother):
    """Half and half."""
    name: ClassVar[str] = "half"
    def split(self, level):
        return ngramlab.Split(0.5 * level.count / level.context_tokens[level.context], 0.5)

@ngramlab.hookimpl
def ngramlab_components():
    return [Half]
'''


def test_a_plugin_file_and_a_broken_plugin(tmp_path, monkeypatch):
    (file := tmp_path / "half.py").write_text(PLUGIN)
    monkeypatch.setitem(installed().broken, "other (x)", "ImportError: no y")
    try:
        result = command("words", "a.txt", "--smoothing", "half", "--plugin", file)
        listed = command("plugins", "list", "smoothers")
    finally:
        installed().remove(str(file.resolve()))
    assert "half\ta\t6" in result.stdout
    assert "the plugin other (x) did not load: ImportError: no y" in result.stderr
    assert re.search(r"smoother +half ", listed.stdout)


def test_the_shell_completes_component_names():
    typed = {"COMP_WORDS": "ngramlab words --smoothing wit", "COMP_CWORD": "3"}
    result = CliRunner().invoke(main, env={"_NGRAMLAB_COMPLETE": "bash_complete", **typed})
    assert result.stdout.split() == ["plain,witten-bell"]


def test_piped_progress_is_plain_lines_with_an_estimate(capsys):
    with Lines(seconds=0).stage("Counting", 4) as advance:
        advance(1)
    assert re.fullmatch(r"Counting\nCounting: 25%, about [\d:]+ left\n", capsys.readouterr().err)


def test_bars_show_a_title_as_it_is(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with Bars().stage("Selecting [/x]", 4) as advance:
        advance(1)
    assert "Selecting [/x]" in capsys.readouterr().err


def test_python_and_the_command_line_offer_every_setting_of_a_model():
    assert NgramSettings.model_fields.keys() - ModelSettings.__optional_keys__ == {"smoothing"}
    shown = command("words", "--help").output
    assert [n for n in NgramSettings.model_fields if f"--{n.replace('_', '-')}" not in shown] == []
