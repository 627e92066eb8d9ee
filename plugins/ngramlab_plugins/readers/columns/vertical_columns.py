"""Works out what each column of a vertical file holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ngramlab import Advice, Rows
from ngramlab.lazy import np, pa, pc
from ngramlab_plugins.readers.documents.lemmas import NO_LEMMA
from ngramlab_plugins.readers.documents.matching import among

Column = Literal["form", "pos", "lemma", "other"]
USUAL_COLUMNS: tuple[Column, ...] = ("form", "pos", "lemma")
#: Makes a fix from a template and the reader's settings that are to change.
Advise = Callable[..., Advice]

#: The comment in which the Korp tools name a file's columns.
DECLARATION = r"(?i)^<!--\s*(?:#vrt\s+)?positional[- ]attributes:(.*)-->$"
#: The tag that a "lempos" ends in, as in `dog-n` or `dog_SUBST`.
LEMPOS_ENDING = r"(.)(?:-[a-z]|[-_][A-Z]+)$"

# What files call their columns, the preferred name first.
_NAMES: dict[Column, tuple[str, ...]] = {
    "form": ("word", "form", "token"),
    "pos": ("pos", "upos", "tag", "xpos"),
    "lemma": ("lemma", "lempos", "baseform"),
}
# Declared names that the setting `columns` may choose in place of those, such as `lemma_ud1`.
_RELATED_NAMES: dict[Column, str] = {"pos": "pos|tag|msd", "lemma": "lem|base|lex"}
# Below this many tokens, a column of numbers or of few values proves nothing.
_ENOUGH_TOKENS = 20
# Even in Finnish more of the words than this are their own lemma, and hardly any is its own tag.
_OWN_LEMMA_RATE = 0.1


@dataclass(frozen=True)
class FileColumns:
    """The columns of one vertical file."""

    roles: tuple[Column, ...]
    #: The names that the file itself gives them, if any.
    names: tuple[str, ...] = ()
    #: Whether each lemma ends in its part of speech.
    lempos: bool = False


def declared_names(tags: pa.Array) -> list[tuple[str, ...]]:
    """Return the column names of each declaration among the tags."""
    comments = tags.filter(pc.starts_with(tags, "<!")).to_pylist()
    found = (re.match(DECLARATION, comment) for comment in comments)
    return [tuple(names[1].lower().split()) for names in found if names]


def header_names(line: str) -> tuple[str, ...]:
    """Return the column names if a file's first line is a header, and otherwise none."""
    names = tuple(name.strip() for name in line.lower().split("\t"))
    forms = [name for name in names if name in _NAMES["form"]]
    is_header = len(forms) == 1 and set(names) & {*_NAMES["pos"], *_NAMES["lemma"]}
    return names if is_header else ()


def find_columns(
    tokens: Rows, names: tuple[str, ...], setting: Sequence[Column] | None, advise: Advise
) -> FileColumns:
    """Go by the user's setting, or else by the file's own names, or else by the usual order.

    Columns that the file does not name are checked against its first ``tokens``.
    """
    width = len(names) or int(np.bincount(tokens.widths).argmax())
    declared = _roles_of(names)
    if setting is not None and len(setting) > width:
        tokens.require(
            len(setting),
            ", ".join(setting),
            advise("correct `columns`, or leave it out: {}.", columns=None),
        )
    given = setting or (declared if "form" in declared else USUAL_COLUMNS[:width])
    others: list[Column] = ["other"] * (width - len(given))
    roles = (*given, *others)
    if "form" in declared:
        _check_against_names(tokens, roles, names, declared, advise)
    else:
        _check_against_tokens(tokens, roles, setting is not None, advise)

    lempos = False
    if "lemma" in roles and len(lemmas := _known(tokens.strings(roles.index("lemma")))):
        lempos = bool(np.asarray(pc.match_substring_regex(lemmas, LEMPOS_ENDING)).mean() > 0.9)
    return FileColumns(roles, names, lempos)


def _roles_of(names: Sequence[str]) -> tuple[Column, ...]:
    # A slash after a name says that its values are sets, such as `|a|b|`.
    bare = [name.rstrip("/") for name in names]
    roles: list[Column] = ["other"] * len(names)
    for role, usual in _NAMES.items():
        if name := next((name for name in usual if name in bare), None):
            roles[bare.index(name)] = role
    return tuple(roles)


def _check_against_names(
    tokens: Rows,
    roles: Sequence[Column],
    names: Sequence[str],
    declared: Sequence[Column],
    advise: Advise,
) -> None:
    for role, related in _RELATED_NAMES.items():
        if role in roles and role in declared:
            name = names[roles.index(role)]
            if roles.index(role) != declared.index(role) and not re.search(related, name):
                cause = f"`columns` takes for the {role} a column that this file calls `{name}`"
                fix = advise("leave out `columns`, so that each file's own hold: {}.", columns=None)
                raise tokens.error(0, cause, fix)


def _check_against_tokens(
    tokens: Rows, roles: tuple[Column, ...], is_setting: bool, advise: Advise
) -> None:
    """Refuse a file whose tokens do not fit the roles, and suggest roles that do."""
    if len(roles) == 1:
        words = tokens.strings(0)
        several = np.asarray(pc.match_substring_regex(words, r".[ ;,].+[ ;,].|\pL[ ;,]\pL"))
        if not is_setting and several.mean() > 0.5:
            tokens[several].require(3, "form, pos, lemma")
        return

    places = range(len(roles))
    numeric = [
        at
        for at in places
        if len(tokens) >= _ENOUGH_TOKENS and tokens.try_integers(at)[1].mean() > 0.9
    ]
    textual = [at for at in places if at not in numeric] or [0]
    form = roles.index("form") if is_setting else textual[0]
    words = tokens[np.asarray(pc.utf8_is_alpha(tokens.strings(form)))]
    forms = words.strings(form)
    lowered = pc.utf8_lower(forms)
    # For each other column, how many words stand in it unchanged, as they do in one of lemmas.
    own = {}
    for at in set(textual) - {form}:
        values = words.strings(at)
        own[at] = int(np.asarray(pc.or_(pc.equal(values, forms), pc.equal(values, lowered))).sum())
    like_lemmas = sorted(at for at in own if own[at] >= max(2, _OWN_LEMMA_RATE * len(words)))
    pos, lemma = (roles.index(role) if role in roles else -1 for role in USUAL_COLUMNS[1:])

    if not is_setting and (misread := [at for at in numeric if roles[at] != "other"]):
        cause = f"column {misread[0] + 1} holds numbers, not the {roles[misread[0]]}"
    elif pos in like_lemmas and own[pos] > own.get(lemma, 0):
        cause = f"column {pos + 1} seems to hold lemmas, not tags"
    elif not is_setting and own.get(lemma) == 0 and _are_labels(words.strings(lemma), forms):
        cause = f"column {lemma + 1} does not seem to hold lemmas"
    else:
        return

    better: list[Column] = ["other"] * len(roles)
    better[form] = "form"
    if like_lemmas:
        better[like_lemmas[0]] = "lemma"
    if rest := [at for at in textual if better[at] == "other"]:
        better[rest[0]] = "pos"
    comment = " ".join("word" if role == "form" else role for role in better)
    raise tokens.error(
        0,
        cause,
        advise(
            "name the columns, as in {}. If the files differ, leave that out and start this one "
            f"with `<!-- #vrt positional-attributes: {comment} -->`.",
            columns=better,
        ),
    )


def _are_labels(values: pa.Array, forms: pa.Array) -> bool:
    """Tell a column with a few labels, such as those of named entities, from one of lemmas."""
    known = _known(values)
    return len(known) >= _ENOUGH_TOKENS and 2 * len(pc.unique(known)) < len(pc.unique(forms))


def _known(lemmas: pa.Array) -> pa.Array:
    return lemmas.filter(~among(lemmas, NO_LEMMA))
