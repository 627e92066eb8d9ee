"""Scoring with a model: `score`, `score_tokens` and `score_stimuli`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, get_args, overload

from ngramlab.api.opening import open_corpus, pipes_as_files, warn
from ngramlab.api.settings import (
    Choice,
    Documents,
    File,
    Files,
    Limits,
    TextSettings,
    as_list,
    as_resources,
    checked_documents,
    paths_among,
    refuse_unknown_settings,
    take_corpus,
)
from ngramlab.api.training import load_model
from ngramlab.corpus.text_rules import TextRules
from ngramlab.errors import Advice, InputError, Setting, did_you_mean
from ngramlab.io.changes import watching
from ngramlab.io.memory import memory_budget
from ngramlab.io.output import OutputKind
from ngramlab.io.tables.kinds import check_table, table_kind
from ngramlab.io.tables.settings import TableFormat
from ngramlab.io.tables.writing import write_table
from ngramlab.lazy import pa
from ngramlab.plugin.predictor import LanguageModel, prefixed_model
from ngramlab.spec.document import validated

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.lm.model import NgramModel
    from ngramlab.lm.scoring import Score, Scorer
    from ngramlab.runtime.budget import Budget
    from ngramlab.study.plugin_scores import PluginTextScorer

#: A model, its file, or a plugin's `PREFIX:NAME`.
Model: TypeAlias = "NgramModel | LanguageModel | File"
_Scoring: TypeAlias = "AbstractContextManager[Scorer | PluginTextScorer]"
#: Both the table of tokens and a scored table of stimuli have these columns.
SCORES = table_kind("a table of scores", "surprisal", "matched_order")
DOCUMENT_SCORES = table_kind("a table of documents' scores", "id", "unknown", "bits", "perplexity")
#: What a row of the table stands for.
Per = Literal["token", "document"]
#: The default for a plugin's model: a token is what stands between spaces, as in stimuli.
_BETWEEN_SPACES = {"language": "generic", "tokenizer": "whitespace", "lowercase": False}


@dataclass(frozen=True)
class TextToScore:
    """The arguments that give a text to score, and the output that is checked against its files."""

    paths: Files
    documents: Documents | None
    reader: Choice | None
    resources: Limits
    output: File | None
    output_kind: OutputKind

    @contextmanager
    def read_for(
        self, model: NgramModel, model_files: list[Path]
    ) -> Iterator[tuple[Corpus, Budget]]:
        """Read the text by the rules with which the model's own corpus was read."""
        from ngramlab.lm.sentences import refuse_running_text

        spec, _ = take_corpus(self.paths, {**dict(model.rules), "reader": self.reader})
        with open_corpus(
            spec,
            self.documents,
            self.resources,
            side_files=model_files,
            needs_text=True,
            output=self.output,
            kind=self.output_kind,
        ) as (engine, corpus, inputs):
            # With no reader named, each file is one document only because of its name.
            if self.reader is None and inputs.reader and inputs.reader.reads_any_text:
                refuse_running_text(model.tree, corpus)
            yield corpus, engine.runner.budget


@overload
def score(
    model: Model,
    paths: Files = (),
    output: File | None = None,
    *,
    documents: Documents | None = None,
    per: None = None,
    entropy: bool = False,
    reader: Choice | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> Score: ...
@overload
def score(
    model: Model,
    paths: Files = (),
    output: None = None,
    *,
    documents: Documents | None = None,
    per: Per,
    entropy: bool = False,
    reader: Choice | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> pa.Table: ...
@overload
def score(
    model: Model,
    paths: Files = (),
    output: File = ...,
    *,
    documents: Documents | None = None,
    per: Per,
    entropy: bool = False,
    reader: Choice | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> Score: ...
@watching()
def score(
    model: Model,
    paths: Files = (),
    output: File | None = None,
    *,
    documents: Documents | None = None,
    per: Per | None = None,
    entropy: bool = False,
    reader: Choice | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> Score | pa.Table:
    """Return a text's perplexity, and stream a row for each token to the table ``output``.

    ``per="document"`` gives a row for each document instead. With ``per`` and no ``output``, the
    table is returned. ``entropy`` adds that column to the tokens.

    ``model`` is an n-gram model or its file, a ``LanguageModel``, or a name such as `hf:NAME`.
    For the last two, tokens are what stands between spaces, unless a ``language`` or a
    ``tokenizer`` is given, and no document's end is scored.
    """
    refuse_unknown_settings("score", settings, TextSettings)
    if per not in (None, *get_args(Per)):
        raise InputError(
            f"there are no rows per `{per}`", fix=did_you_mean(str(per), get_args(Per))
        )
    has_token_rows = per == "token" or (per is None and bool(output))
    if entropy and not has_token_rows:
        fix = Advice("give {}.", Setting("per", "token"))
        raise InputError("the entropy is a column of the table of tokens", fix=fix)
    opened = open_model(model, resources, **settings)
    kind = DOCUMENT_SCORES if per == "document" else SCORES
    text = TextToScore(paths, documents, reader, resources, output, kind)
    if isinstance(opened, LanguageModel):
        _refuse_entropy(entropy)
        check_table(output, kind)
        scoring: _Scoring = _plugin_scorer(opened, text, settings)
    elif settings and opened is model:
        fix = Advice("give {} to `load_model`.", Setting(min(settings)))
        raise InputError("a model that is loaded keeps its way of reading text", fix=fix)
    else:
        check_table(output, kind, paths_among(opened.file))
        scoring = _ngram_scorer(opened, text, entropy=entropy)
    with scoring as scorer:
        if output is None and per is None:
            for _ in scorer.pages():  # Scoring the pages adds up the total.
                pass
            return scorer.total
        rows = scorer.document_rows() if per == "document" else scorer.token_rows()
        if output is None:
            return rows.read_all()
        write_table(Path(output), rows)
    return scorer.total


def score_tokens(
    model: Model,
    paths: Files = (),
    *,
    documents: Documents | None = None,
    entropy: bool = False,
    reader: Choice | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> pa.Table:
    """Return the table of each token's surprisal in memory."""
    text: dict[str, Any] = {"documents": documents, "reader": reader, "resources": resources}
    return score(model, paths, per="token", entropy=entropy, **text, **settings)


@watching()
def score_stimuli(
    model: Model,
    table: File | Any,
    output: File | None = None,
    *,
    text: str,
    by: str | Sequence[str] = (),
    position: str | None = None,
    file_order: bool = False,
    start: Literal["sentence", "document"] = "sentence",
    entropy: bool = False,
    resources: Limits = None,
    **saved_as: Any,
) -> pa.Table:
    """Add each region's surprisal to a table of stimuli: a file, or an Arrow or pandas table.

    Rows that agree in the columns ``by`` are an item, across which the context runs. The column
    ``position`` orders an item's rows, and rows at one position are one region. Without it an item
    is read from top to bottom, and a table that shows signs of another order is refused unless
    ``file_order`` is true. ``start`` chooses an n-gram model's context for an item's first word;
    any other model starts each item as a document. ``entropy`` adds that column. ``encoding``,
    ``separator``, ``quoting`` and ``sheet`` say how an ambiguous file was saved.
    """
    from ngramlab.io.tables.given import read_rows
    from ngramlab.lm.regions import Start, score_regions
    from ngramlab.stimuli.ordering import ordered_regions

    if start not in get_args(Start):
        raise InputError(f"there is no start `{start}`", fix=did_you_mean(start, get_args(Start)))
    form, by = validated(TableFormat, {"header": True, **saved_as}), as_list(by)
    limits = as_resources(resources)
    model = open_model(model, limits)
    if isinstance(model, LanguageModel):
        from ngramlab.study.plugin_scores import PluginScorer

        _refuse_entropy(entropy)
        rules, files = validated(TextRules, _BETWEEN_SPACES), paths_among(table)
        add_columns = PluginScorer(model, rules, limits).region_columns
    else:
        rules, files = model.rules, paths_among(model.file, table)
        add_columns = partial(score_regions, model.tree, rules, start=start, entropy=entropy)
    check_table(output, SCORES, files)
    with pipes_as_files(paths_among(table), limits) as saved, memory_budget(int(limits.memory)):
        rows = read_rows(saved[0] if saved else table, form, [text, *by, position], rules.language)
    regions = ordered_regions(rows, text, by, position, file_order=file_order)
    scored = regions.added_to_rows(add_columns(regions))
    if output is not None:
        write_table(Path(output), scored)
    return scored


def open_model(given: Model, resources: Limits, **settings: Any) -> NgramModel | LanguageModel:
    """Open a model file or a plugin's `PREFIX:NAME`. If a file has that name, the file is meant.

    A model in memory is returned as it is. ``settings`` go to ``load_model``, for a file.
    """
    if not isinstance(given, str | PathLike):
        return given
    named = None if Path(given).exists() else prefixed_model(str(given))
    return named or load_model(given, resources=resources, **settings)


def _refuse_entropy(is_wanted: bool) -> None:
    if is_wanted:
        fix = Advice("leave out {}.", Setting("entropy"))
        raise InputError("only an n-gram model gives the entropy of the next word", fix=fix)


@contextmanager
def _plugin_scorer(
    model: LanguageModel, text: TextToScore, settings: TextSettings
) -> Iterator[PluginTextScorer]:
    """Yield the scorer for a plugin's model, which is given the text as it was written."""
    from ngramlab.corpus.passages import passages, passages_in_memory
    from ngramlab.study.plugin_scores import PluginScorer, PluginTextScorer

    between_spaces = not settings.keys() & {"language", "tokenizer"}
    defaults = _BETWEEN_SPACES if between_spaces else {"language": "generic", "lowercase": False}
    rules = validated(TextRules, {**defaults, **settings})
    scorer = PluginScorer(model, rules, as_resources(text.resources))
    spec, _ = take_corpus(text.paths, {**dict(rules), "reader": text.reader})
    kept = None
    if (texts := checked_documents(text.documents, spec)) is not None:
        # They are needed twice, and the engine keeps only their tokens.
        kept = [one if isinstance(one, str) else list(one) for one in texts]
    opening = open_corpus(
        spec, kept, text.resources, needs_text=True, output=text.output, kind=text.output_kind
    )
    with opening as (_, corpus, inputs):
        from_files = (block for block, _ in passages(corpus, inputs, 1, None, corpus.seed))
        blocks = from_files if kept is None else passages_in_memory(kept, rules)
        yield PluginTextScorer(scorer, corpus, blocks, between_spaces=between_spaces)


@contextmanager
def _ngram_scorer(model: NgramModel, text: TextToScore, *, entropy: bool) -> Iterator[Scorer]:
    """Yield the scorer for an n-gram model. Afterwards, warn if the perplexity is not finite."""
    from ngramlab.lm.scoring import Scorer

    with text.read_for(model, paths_among(model.file)) as (corpus, budget):
        scorer = Scorer(model.tree, corpus, budget, entropy=entropy)
        yield scorer
    if count := scorer.total.undefined:
        cause = "follow a context that this unsmoothed model never saw"
        warn([f"The perplexity is undefined: {count:,} of the tokens {cause}."])
    elif count := scorer.total.impossible:
        warn([f"The perplexity is infinite: {count:,} of the tokens have probability 0."])
