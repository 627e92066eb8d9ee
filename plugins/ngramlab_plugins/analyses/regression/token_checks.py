"""Checks a regression on tokens against its table and models, before anything is counted."""

from __future__ import annotations

from collections.abc import Mapping

import ngramlab
from ngramlab import FREQUENCY, InputError
from ngramlab_plugins.analyses.regression import Regression
from ngramlab_plugins.analyses.regression.settings import TokenTable
from ngramlab_plugins.analyses.regression.token_rows import (
    column_name,
    origin_of,
    outcome_variable,
    surprisal_columns,
)


def check_tokens(
    analysis: Regression, corpus: ngramlab.CorpusOutline, models: Mapping[str, ngramlab.Predictor]
) -> None:
    """Read the tokens, and refuse controls and models that cannot give them values."""
    if isinstance(analysis.tokens, TokenTable) and not analysis.tokens.text:
        fix = "add `text`. If the table has all the values already, use `ngramlab regress`."
        raise InputError("`tokens` names no column of words to score", fix=fix)
    source = corpus.load(analysis.read_tokens)
    outcome_variable(analysis, source)
    for column in surprisal_columns(analysis):
        source.column(column)
        if column in models:
            cause = f"`{column}` is both a model and a column of `surprisals`"
            raise InputError(cause, fix="rename the model.")
    for control in analysis.all_controls:
        if origin_of(control, source.table, models) == "column":
            source.column(column_name(control))
    if FREQUENCY in analysis.all_controls and not corpus.exists:
        fix = "give the spec a `corpus`, or list `controls` without `frequency`."
        raise InputError("the control `frequency` needs a corpus", fix=fix)
    for name, model in models.items():
        if name in analysis.all_controls or _is_listed(name, analysis):
            if not isinstance(model, ngramlab.LanguageModel):
                raise _cannot_score(name, analysis, models)
            _check_smoothing(name, model)


def _is_listed(name: str, analysis: Regression) -> bool:
    """Tell whether the analysis's `models`, by default all, include a model."""
    keys = analysis.models or [name]
    # The models of a grid are called `KEY (VALUES)`.
    return name in keys or name.rpartition(" (")[0] in keys


def _cannot_score(
    name: str, analysis: Regression, models: Mapping[str, ngramlab.Predictor]
) -> InputError:
    """Refuse a predictor of word types, and name every step that it takes to do without it."""
    steps = []
    if name in analysis.all_controls:
        steps.append(f"take `{name}` out of `controls`")
    if not any(isinstance(model, ngramlab.LanguageModel) for model in models.values()):
        steps.append("add a language model, such as `{order: 2, smoothing: kneser-ney}`")
    if _is_listed(name, analysis):  # As a control no more, it would be tested.
        steps.append("list only language models under the analysis's `models`")
    fix = f"{', and '.join(steps)}."
    if isinstance(analysis.tokens, TokenTable):
        fix += (
            " To control for its values, add them to the table as a column, and write "
            "{column: NAME} under `controls`."
        )
    cause = f"the model `{name}` has values for word types, and cannot score tokens"
    return InputError(cause, fix=fix)


def _check_smoothing(name: str, model: ngramlab.LanguageModel) -> None:
    for ngram in model.ngram_models():
        if not ngram.smoothing.backs_off:
            raise InputError(
                f"the model `{name}` meets unseen n-grams in `tokens`, to which "
                f"`{ngram.smoothing.name}` gives no probability",
                fix="give the model `smoothing: kneser-ney`, or another smoother that backs off.",
            )
