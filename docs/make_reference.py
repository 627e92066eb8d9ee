"""Writes three pages of docs/reference/ from the commands and the pydantic models.

Run it after changing a command's help or a setting's description. A test fails until you do.
"""

import datetime
import html
import inspect
import json
import re
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import ngramlab
from ngramlab.cli import main
from ngramlab.plugin.registry import installed
from ngramlab.spec.experiment import Spec
from ngramlab.spec.models import Grid

FOLDER = Path(__file__).with_name("reference")

COMMANDS_INTRODUCTION = """\
This page lists every command with its options. `ngramlab COMMAND --help` prints the same
information. In a usage line, `[...]` marks what is optional, and `...` what you may repeat."""

SHARED_INTRODUCTION = """\
These options control how a job runs. Each command above says which of them it takes."""

SPEC_INTRODUCTION = """\
A spec is a YAML file that describes a study, and `ngramlab run` carries it out. This page lists its
settings, and the [glossary](glossary.md) explains the terms. A small spec looks like this:

```yaml
corpus: {paths: [novels/], language: en}
models:
  trigram: {order: 3, cross_validated: true}
analyses:
  length: {filters: [ordinary-words], top: [1000, 5000]}
```

In the tables, a *mapping* is a set of `name: value` pairs whose names you choose."""

COMPONENTS_INTRODUCTION = """\
Components are the parts of a study that you choose by name, in a [spec](spec.md) or with an option
of a [command](commands.md). The name alone, as in `smoothing: additive`, takes the default
settings. To change one, give the name as `type`: `smoothing: {type: additive, alpha: 0.01}`.

This page lists the built-in components. `ngramlab plugins list` also shows your plugins."""

#: Each kind of component, with the heading of its section.
KINDS = {
    "reader": "Readers",
    "language": "Languages",
    "tokenizer": "Tokenizers",
    "predictor": "Predictors",
    "smoother": "Smoothers",
    "analysis": "Analyses",
    "filter": "Filters",
    "lexicon": "Lexicons",
    "outcome": "Outcomes",
    "executor": "Executors",
}
#: A user never types the name of a class of settings, so each is given a heading here.
SETTINGS_HEADINGS = {
    "Spec": "Top-level settings",
    "StudyCorpus": "Corpus settings",
    "Statistics": "Statistics settings",
    "Metadata": "Metadata settings",
    "GroupBy": "Grouping settings",
    "Range": "Range",
    "TableColumn": "Column settings",
    "TokenTable": "Token table settings",
    "LemmaTable": "Lemma table settings",
}
#: The singular and the plural of each simple type.
TYPE_NAMES = {
    int: ("whole number", "whole numbers"),
    float: ("number", "numbers"),
    str: ("string", "strings"),
    bool: ("`true` or `false`", "`true` or `false`"),
    Path: ("path", "paths"),
    datetime.date: ("date", "dates"),
}
BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
#: Bounds of this size only keep a number within what the machine can hold, and are not shown.
MACHINE_BOUND = 2**53
#: click's names for the values of options.
VALUE_NAMES = {"INTEGER": "N", "FLOAT": "NUMBER"}
#: The options that many commands take, which are described once.
SHARED_OPTIONS = ("--memory", "--workers", "--cache-dir", "--cache-limit", "--executor", "--plugin")


# Markdown


def code(text):
    return f"`{text}`"


def link(text, heading, page=""):
    return f"[{text}]({page}#{heading.lower().replace(' ', '-')})"


def listed(items, conjunction="or"):
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def cell(text):
    """Put text on one line, and keep a | in it from ending the cell."""

    def code_as_html(match):
        # Between backticks, neither \| nor &#124; would be shown as a bar.
        return f"<code>{html.escape(match[1])}</code>" if "|" in match[1] else match[0]

    one_line = " ".join(text.split())
    return re.sub(r"`([^`]*)`", code_as_html, one_line).replace("|", "&#124;")


def table(header, rows):
    if not rows:
        return ""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def docstring(documented):
    return inspect.cleandoc(documented.__doc__ or "").replace("``", "`")


def without_default(description):
    """Split off a short sentence such as "Default: all.", for the column of defaults."""
    if sentence := re.search(r" Default: ([^.]{1,30})\.(?= |$)", description):
        return description.replace(sentence[0], ""), sentence[1]
    return description, ""


# Settings


def is_subclass(annotation, base):
    return isinstance(annotation, type) and issubclass(annotation, base)


def words_allowed(rules):
    """Return the words that a validator accepts in place of a number, such as `all`."""
    for rule in rules:
        for member in get_args(getattr(rule, "json_schema_input_type", None)):
            if get_origin(member) is Literal:
                yield from map(code, get_args(member))


def limits(rules):
    """Return the bounds that pydantic's rules put on a number, as in "at least 1"."""
    for rule in rules:
        yield from limits(getattr(rule, "metadata", []))  # A Field holds rules of its own.
        for attribute, words in BOUNDS.items():
            bound = getattr(rule, attribute, None)
            if bound is not None and abs(bound) < MACHINE_BOUND:
                yield f"{words} {bound:,}"


def alternatives(annotation, rules=(), plural=False):
    """Return a phrase for each form that a value of this type may take in a spec."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return alternatives(parts[0], [*rules, *parts[1:]], plural)
    if origin is Literal:
        return [code(part) for part in parts]
    if origin in (Union, UnionType):
        members = [part for part in parts if part is not NoneType]
        phrases = [phrase for member in members for phrase in alternatives(member, rules, plural)]
        return list(dict.fromkeys([*phrases, *words_allowed(rules)]))
    if origin in (tuple, list, frozenset):
        return [f"{'lists' if plural else 'list'} of {type_name(parts[0], plural=True)}"]
    if origin is dict:
        return [f"mapping of names to {type_name(parts[1], plural=True)}"]
    if annotation is Grid:  # An entry of `models`, whose settings may be lists.
        annotation = ngramlab.Predictor
    if is_subclass(annotation, ngramlab.Component):
        heading = KINDS[annotation.kind]
        return [link(heading.lower() if plural else annotation.kind, heading, "components.md")]
    if is_subclass(annotation, BaseModel):
        heading = SETTINGS_HEADINGS[annotation.__name__]
        return [link(heading.lower(), heading)]
    singular, several = TYPE_NAMES[annotation]
    name = several if plural else singular
    bounds = " and ".join(limits(rules))
    bounds = re.sub(r"at least (.*) and at most", r"\1 to", bounds)
    return [f"{name} ({bounds})" if bounds else name]


def type_name(annotation, rules=(), plural=False):
    return listed(alternatives(annotation, rules, plural))


def default_value(field):
    """Write a default as in a spec. One that is empty or computed is left to the description."""
    if field.is_required():
        return "*required*"
    if field.default_factory is not None or field.default in (None, (), {}):
        return ""
    written = json.dumps(to_jsonable_python(field.default), ensure_ascii=False)
    written = written.replace("null", "all")  # Within `sizes` and `top`, None stands for `all`.
    return code(re.sub(r'"([A-Za-z][\w-]*)"', r"\1", written))  # YAML needs no quotes on a word.


def settings_table(model):
    rows = []
    for name, field in model.model_fields.items():
        meaning, described = without_default(field.description)
        default = described or default_value(field)
        rows.append((code(field.alias or name), setting_type(model, name), default, meaning))
    return table(("Setting", "Type", "Default", "Meaning"), rows)


def setting_type(model, name):
    field = model.model_fields[name]
    if name == "where" and issubclass(model, ngramlab.Reader):
        # Spelt out, this type fills seven lines.
        return f"mapping of fields to a value, a list or a {link('range', 'Range')}"
    return type_name(field.annotation, field.metadata)


def nested_settings(annotations):
    """Yield the classes of settings that these types hold, at any depth."""
    for annotation in annotations:
        if is_subclass(annotation, BaseModel) and not is_subclass(annotation, ngramlab.Component):
            yield annotation
            yield from nested_settings(field_types(annotation))
        else:
            yield from nested_settings(get_args(annotation))


def field_types(model):
    return [field.annotation for field in model.model_fields.values()]


def settings_sections(annotations, level):
    for model in dict.fromkeys(nested_settings(annotations)):
        yield f"{'#' * level} {SETTINGS_HEADINGS[model.__name__]}"
        yield docstring(model)
        yield settings_table(model)


def spec_page():
    yield "# The spec"
    yield SPEC_INTRODUCTION
    yield from settings_sections([Spec], level=2)


# Components


def built_in(kind):
    components = installed().components(kind)
    return [each for each in components if each.__module__.startswith("ngramlab_plugins.")]


def components_page():
    yield "# Components"
    yield COMPONENTS_INTRODUCTION
    rows = [
        (link(heading, heading), ", ".join(link(each.name, each.name) for each in built_in(kind)))
        for kind, heading in KINDS.items()
    ]
    yield table(("Kind", "Names"), rows)
    types = []
    for kind, heading in KINDS.items():
        yield f"## {heading}"
        for component in built_in(kind):
            yield f"### {component.name}"
            yield docstring(component)
            if component.aliases:
                yield f"It is also named {listed(map(code, component.aliases))}."
            yield settings_table(component)
            types += field_types(component)
    yield "## Nested settings"
    yield from settings_sections(types, level=3)


# Commands


def all_commands(group, name):
    """Yield each command and subcommand, with the words that call it."""
    context = click.Context(group)
    for word in group.list_commands(context):
        command = group.get_command(context, word)
        yield f"{name} {word}", command
        if isinstance(command, click.Group):
            yield from all_commands(command, f"{name} {word}")


def options_of(command):
    return [each for each in command.params if isinstance(each, click.Option) and not each.hidden]


def option_row(option, command):
    """Split click's help for an option into its flags, its default and its meaning."""
    context = click.Context(command)
    flags = [code(flag) for flag in option.opts + option.secondary_opts]
    _, meaning = option.get_help_record(context)
    if isinstance(option.type, click.Choice):
        flags[-1] = code(f"{option.opts[-1]} CHOICE")
    elif not option.is_flag:
        value = option.make_metavar(context)
        flags[-1] = code(f"{option.opts[-1]} {VALUE_NAMES.get(value, value)}")

    default = "*required*" if option.required else ""
    meaning = meaning.removesuffix("[required]")
    if remark := re.search(r"\[default: (.*)\]$", meaning):
        default, meaning = remark[1], meaning[: remark.start()]
    meaning = re.sub(r"\[default (with .*): (.*)\]$", r"The default \1 is `\2`.", meaning)
    meaning = re.sub(r"\[env: (\w+)\]$", r"The environment variable `\1` sets it too.", meaning)
    # Quoted examples may hold asterisks, which Markdown would take for emphasis.
    meaning = re.sub(r"(?<![\w`])'[^'`]+'(?!\w)", lambda quoted: code(quoted[0]), meaning)
    meaning, described = without_default(meaning)
    if isinstance(option.type, click.Choice):
        meaning += f" Choose {listed(map(code, option.type.choices))}."
    return ", ".join(flags), described or default, meaning


def options_table(rows):
    return table(("Option", "Default", "Meaning"), rows)


def command_section(name, command):
    description, _, example = inspect.cleandoc(command.help).partition("\b\n")
    usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))])
    example = example.replace("\b\n", "").strip()
    yield f"## {name}"
    yield description.strip()
    yield "```text\n" + f"Usage:\n  {usage}\n\n{example}".strip() + "\n```"

    options = options_of(command)
    shared = [option for option in options if option.opts[-1] in SHARED_OPTIONS]
    yield options_table([option_row(option, command) for option in options if option not in shared])
    if shared:
        flags = listed([code(option.opts[-1]) for option in shared], "and")
        yield f"Of the {link('shared options', 'Shared options')}, it takes {flags}."


def commands_page():
    commands = dict(all_commands(main, "ngramlab"))
    yield "# Commands"
    yield COMMANDS_INTRODUCTION
    rows = [
        (link(name, name), command.help.strip().partition("\n")[0])
        for name, command in commands.items()
    ]
    yield table(("Command", "What it does"), rows)
    for name, command in commands.items():
        yield from command_section(name, command)

    yield "## Shared options"
    yield SHARED_INTRODUCTION
    run = commands["ngramlab run"]
    shared = [option for option in options_of(run) if option.opts[-1] in SHARED_OPTIONS]
    yield options_table([option_row(option, run) for option in shared])


def pages():
    """Return the text of each page, by its file's name."""
    contents = {
        "commands.md": commands_page(),
        "spec.md": spec_page(),
        "components.md": components_page(),
    }
    note = "<!-- Written by docs/make_reference.py. -->"
    return {
        name: "\n\n".join(filter(None, [*parts, note])) + "\n" for name, parts in contents.items()
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
