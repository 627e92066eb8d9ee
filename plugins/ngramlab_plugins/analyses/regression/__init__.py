"""The analysis `regression`: what does each predictor add to the controls?

`word_rows` makes a `dataset` of word types, and `token_rows` one of the tokens that `token_sources`
reads. `fitting` runs the regressions, and `findings` gathers the `answers`, `tables` and `charts`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import Field, ValidationError, model_validator

import ngramlab
from ngramlab import prose
from ngramlab_plugins.analyses.regression.settings import (
    LENGTH,
    PUNCTUATION,
    Control,
    TableColumn,
    Tokens,
    TokenTable,
)

if TYPE_CHECKING:
    from ngramlab_plugins.analyses.regression.token_sources import TokenSource

MAX_LAGS = 10
MAX_LISTED = 100


class Regression(ngramlab.Analysis):
    """A linear regression that tests whether each model predicts the outcome beyond the controls.

    A model's gain is how much it raises the log-likelihood of rows that were held out of the fit.
    The rows are word types or, with `tokens`, words in context, such as those of reading times.
    """

    name: ClassVar[str] = "regression"
    filters: tuple[ngramlab.WordFilter, ...] = Field(
        default=(),
        max_length=MAX_LISTED,
        description="The filters that a word type must pass to be analysed. Required unless "
        "`tokens` is given; [] keeps everything, even punctuation.",
    )
    controls: tuple[Control, ...] | None = Field(
        default=None,
        max_length=MAX_LISTED,
        description="The variables to control for: `frequency`, `length`, models, outcomes and, "
        "with `tokens`, `punctuation` and columns of the table. Default: frequency, and with "
        "`tokens` also length and, unless it is constant, punctuation.",
    )
    log: bool = Field(default=False, description="Predict the outcome's natural logarithm.")
    together: bool = Field(
        default=False,
        description="Put all the models into one regression, and test what each adds to the "
        "others. Otherwise each is added to the controls alone.",
    )
    tokens: Tokens = Field(
        default=None,
        description="Words in context, to analyse in place of word types: a table, as in "
        "`{path: times.tsv, text: word, by: item, position: zone, outcome: RT}`, or recordings, "
        "as in `{type: textgrid, paths: [aligned/]}`.",
    )
    lags: int = Field(
        default=0,
        ge=0,
        le=MAX_LAGS,
        description="With `tokens`, the number of preceding words whose controls and predictors "
        "also enter the regression, to allow for spillover.",
    )
    deal: bool = Field(
        default=False,
        description="With `tokens`, assign the rows to the cross-validation folds at random, and "
        "not in their order.",
    )

    @model_validator(mode="after")
    def _suits_its_rows(self) -> Self:
        controls = self.all_controls
        if len(set(map(repr, controls))) < len(controls):
            raise ngramlab.invalid("`controls` has one of them twice", "delete one.")
        if self.tokens is not None:
            outcomes = [outcome.name for outcome in self.outcomes]
            if self.filters or self.top != (None,) or outcomes != ["characters"]:
                cause = "`filters`, `top` and `outcomes` are for word types, and not for `tokens`"
                raise ngramlab.invalid(cause, "delete them; an empty outcome leaves a row out.")
            return self
        if "filters" not in self.model_fields_set:
            fix = "add `filters: [ordinary-words]`, or `filters: []` to keep even punctuation."
            raise ngramlab.invalid("a regression on word types needs `filters`", fix)
        if self.lags or any(isinstance(control, TableColumn) for control in controls):
            cause = "word types have no `lags` and no columns"
            fix = "give `tokens`, or delete them. A lexicon's is {type: column, lexicon: ..., ...}."
            raise ngramlab.invalid(cause, fix)
        for outcome in self.other_outcomes():
            if outcome in self.outcomes:
                cause = f"`{outcome.label}` is both an outcome and a control"
                raise ngramlab.invalid(cause, "set `outcomes`, or take it out of `controls`.")
        return self

    @property
    def takes_words(self) -> bool:
        return self.tokens is None

    @property
    def all_controls(self) -> tuple[Control, ...]:
        """The controls, with the default filled in."""
        if self.controls is not None:
            return self.controls
        if self.takes_words:
            return (ngramlab.FREQUENCY,)
        return (LENGTH, ngramlab.FREQUENCY, PUNCTUATION)

    def other_outcomes(self) -> Sequence[ngramlab.Outcome]:
        if self.takes_words:
            return [outcome for own in self.all_controls if (outcome := outcome_of(own))]
        return [own for own in self.all_controls if isinstance(own, ngramlab.Outcome)]

    def other_models(self) -> Sequence[str]:
        if not self.takes_words:  # A name may be a column's, which only the table can tell.
            return ()
        names = [own for own in self.all_controls if isinstance(own, str)]
        return [name for name in names if name != ngramlab.FREQUENCY and not outcome_of(name)]

    def describe(self) -> str:
        if isinstance(self.tokens, TokenTable):
            file = prose.setting(self.tokens.path)
            return f"regression of {', '.join(self.tokens.outcome)} in {file}"
        return "regression on word types" if self.takes_words else "regression of spoken durations"

    def check(
        self, corpus: ngramlab.CorpusOutline, models: Mapping[str, ngramlab.Predictor]
    ) -> None:
        for name in self.all_controls:
            is_outcome = self.takes_words and outcome_of(name)
            is_built_in = name in (LENGTH, ngramlab.FREQUENCY) or is_outcome
            is_built_in = is_built_in or (name == PUNCTUATION and not self.takes_words)
            if isinstance(name, str) and is_built_in and name in models:
                cause = f"the control `{name}` has a meaning of its own, but is a model's name too"
                raise ngramlab.InputError(cause, fix="rename the model.")
        if not self.takes_words:
            from ngramlab_plugins.analyses.regression.token_checks import check_tokens

            check_tokens(self, corpus, models)

    def read_tokens(self, corpus: ngramlab.CorpusOutline) -> TokenSource:
        """Read the table or the recordings. ``corpus.load`` calls this once a run."""
        from ngramlab_plugins.analyses.regression.token_sources import read_source

        assert self.tokens is not None
        return read_source(self.tokens, corpus.language)

    def analyse(self, study: ngramlab.Study) -> ngramlab.Findings:
        from ngramlab_plugins.analyses.regression.findings import findings_of
        from ngramlab_plugins.analyses.regression.token_rows import token_datasets
        from ngramlab_plugins.analyses.regression.word_rows import word_datasets

        datasets = word_datasets if self.takes_words else token_datasets
        return findings_of(study, datasets(self, study), together=self.together)


def outcome_of(control: Control) -> ngramlab.Outcome | None:
    """Return the outcome that a control of word types is or names, if any."""
    if not isinstance(control, str):
        return control if isinstance(control, ngramlab.Outcome) else None
    try:
        return ngramlab.Outcome.model_validate("characters" if control == LENGTH else control)
    except ValidationError as error:
        if lacking := [own["loc"][-1] for own in error.errors() if own["type"] == "missing"]:
            settings = ", ".join(f"{key}: ..." for key in lacking)
            cause = f"the control `{control}` is an outcome that needs settings"
            raise ngramlab.invalid(cause, f"write {{type: {control}, {settings}}}.") from None
        return None
