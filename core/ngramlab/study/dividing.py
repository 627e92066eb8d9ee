"""Applies `group_by`, `metadata` and `max_tokens`, so that each group becomes a corpus."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ngramlab.corpus.groups import Group
from ngramlab.errors import InputError
from ngramlab.io.changes import refuse_changes
from ngramlab.plugin.ngram_settings import CROSS_VALIDATION_FOLDS
from ngramlab.plugin.study import CorpusInfo
from ngramlab.prose import counted
from ngramlab.study.plan import CorpusPlan, Plan

if TYPE_CHECKING:
    from ngramlab.engine.engine import Engine


def divided(
    plan: Plan, engine: Engine, documents: Iterable[Any] | None = None, *, groups_only: bool = False
) -> Plan:
    """Return the plan with a corpus for each group, and with `max_tokens` as a checked number.

    This reads each text that has groups, metadata or `max_tokens`. With ``groups_only``, no text is
    read just for its size, and `max_tokens` is checked only if all the sizes are known anyway.
    """
    matches_smallest = any(own.stated.matches_smallest for own in plan.corpora)
    corpora, knows_all_sizes = [], True
    for corpus in plan.corpora:
        is_text = corpus.outline.has_text
        needs_size = is_text and bool(matches_smallest or corpus.stated.max_tokens)
        if (is_text and corpus.grouping.is_needed) or (needs_size and not groups_only):
            with plan.document.locating(*corpus.place):
                corpora += _groups_of(plan, corpus, engine, documents)
        else:
            corpora.append(corpus)
            knows_all_sizes &= not needs_size
    names = [own.name for own in corpora]
    if twice := next((name for name in names if names.count(name) > 1), None):
        cause = f"a group and a corpus are both called `{twice}`"
        raise plan.document.error(("corpora",), cause, "rename the corpus.")
    return replace(plan, corpora=_sized(plan, corpora) if knows_all_sizes else corpora)


def _groups_of(
    plan: Plan, corpus: CorpusPlan, engine: Engine, documents: Iterable[Any] | None
) -> list[CorpusPlan]:
    text = engine.scan(corpus.spec, corpus.inputs, documents, corpus.ngram_models)
    refuse_changes()
    totals, by = text.totals, corpus.stated.group_by
    groups, warnings = [Group(None, None, None, totals["documents"], totals["tokens"])], list[str]()
    if corpus.grouping.is_needed:
        with plan.document.locating(*corpus.place, "group_by" if by else "metadata"):
            groups, warnings = engine.divide(text, corpus.grouping)
            _refuse_small_groups(corpus, groups)

    def planned(group: Group) -> CorpusPlan:
        own = replace(corpus, text=text, group=group, warnings=warnings)
        if by is None:
            return own
        name = f"{corpus.name}/{group.name}" if plan.spec.corpora else str(group.name)
        info = CorpusInfo(
            name=name, parent=corpus.name, field=by.field, group=group.name, range=group.range
        )
        return replace(own, info=info)

    return [*map(planned, groups)]


def _refuse_small_groups(corpus: CorpusPlan, groups: Sequence[Group]) -> None:
    """Name all the groups that have too few documents for the folds, and not just the first."""
    asked = (own for m in corpus.models[corpus.largest] if not m.checks for own in m.ngram_models())
    folds = corpus.folds
    if folds == 1 and any(own.cross_validated for own in asked):
        folds = CROSS_VALIDATION_FOLDS
    if small := [own for own in groups if own.name is not None and own.documents < folds]:
        listed = ", ".join(f"{own.name} ({own.documents})" for own in small[:20])
        least = max(own.tokens for own in small) + 1
        fix = "read shorter documents, such as chapters, or use fewer `folds`"
        if any(own.tokens >= least for own in groups):
            fix += f"; or leave small groups out with `min_tokens: {least}` in `group_by`"
        cause = f"{folds} folds need as many documents, but these groups have fewer: {listed}"
        raise InputError(cause, fix=f"{fix}.")


def _sized(plan: Plan, corpora: Sequence[CorpusPlan]) -> list[CorpusPlan]:
    """Give each corpus its `max_tokens` as a number, and refuse those that have fewer."""
    sizes = {own.name: own.group.tokens for own in corpora if own.group}
    numbers = {own.name: n for own in corpora if isinstance(n := own.stated.max_tokens, int)}
    for corpus in corpora:
        if corpus.name in sizes and sizes[corpus.name] < numbers.get(corpus.name, 0):
            raise _too_short(plan, corpus, sizes)
    smallest = min([*sizes.values(), *numbers.values()], default=None)

    def cut(corpus: CorpusPlan) -> CorpusPlan:
        if not (corpus.group and corpus.stated.max_tokens):
            return corpus
        size = numbers.get(corpus.name, smallest)
        return replace(corpus, spec=corpus.spec.model_copy(update={"max_tokens": size}))

    return [*map(cut, corpora)]


def _too_short(plan: Plan, corpus: CorpusPlan, sizes: dict[str, int]) -> InputError:
    has, wanted = sizes[corpus.name], corpus.stated.max_tokens
    cause = f"`max_tokens` is {wanted:,}, but the corpus has only {counted(has, 'token')}"
    fix = "lower it, leave it out, or add text."
    if len(sizes) > 1:
        listed = "; ".join(
            f"{name} {sizes[name]:,}" for name in sorted(sizes, key=sizes.__getitem__)
        )
        cause = (
            f"`max_tokens` is {wanted:,}, but `{corpus.name}` has fewer. The sizes are: {listed}"
        )
        fix = "write `max_tokens: smallest`, to cut all to the size of the smallest."
        if corpus.stated.group_by:
            fix += f" Or leave the small groups out with `min_tokens: {wanted}` in `group_by`."
    is_own = (*corpus.place, "max_tokens") in plan.document.lines
    return plan.document.error(
        (*(corpus.place if is_own else ("corpus",)), "max_tokens"), cause, fix
    )


@contextmanager
def naming(plan: Plan, corpus: CorpusPlan) -> Iterator[None]:
    """Say in any ``InputError`` which corpus it concerns, if the run has several."""
    try:
        yield
    except InputError as error:
        if len(plan.corpora) == 1 or type(error) is not InputError:
            raise
        where: dict[str, Any] = {"file": error.file, "line": error.line, "excerpt": error.excerpt}
        raise InputError(f"in `{corpus.name}`, {error.cause}", fix=error.fix, **where) from error
