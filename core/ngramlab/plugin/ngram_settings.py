"""One n-gram model, and the per-word measure taken from it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.plugin.smoother import Smoother
from ngramlab.settings import Settings, invalid

MAX_ORDER = 12
#: Koplenig, Kupietz & Wolfer report the share of types that occur more often than this.
FREQUENT = 40
#: The folds on which a text is cross-validated if it has none of its own.
CROSS_VALIDATION_FOLDS = 8
_DEFAULT_BACKING_OFF = "witten-bell"
Weighting = Literal["empirical", "model", "normalized"]


class NgramSettings(Settings):
    """An n-gram model, and how its surprisals are averaged for each word."""

    order: int = Field(
        default=3,
        ge=1,
        le=MAX_ORDER,
        description="The number of words in an n-gram. Above 6 the vocabulary must be small, "
        "as in a model of characters.",
    )
    smoothing: Smoother = Field(
        default_factory=lambda: Smoother.model_validate("ml"),
        description="The smoothing method. Default: ml, or witten-bell if cross-validated.",
    )
    weighting: Weighting = Field(
        default="empirical",
        description="How contexts are weighted: `empirical` is the mean over the word's tokens, "
        "`model` is equation A2 of Koplenig, Kupietz & Wolfer, and `normalized` scales those "
        "weights to sum to 1.",
    )
    min_count: int = Field(
        default=1,
        ge=1,
        lt=2**62,
        description="N-grams that occur less often are dropped before the model is fitted.",
    )
    direction: Literal["forward", "backward"] = Field(
        default="forward", description="`backward` predicts each word from those that follow it."
    )
    measure: Literal["surprisal", "cch"] = Field(
        default="surprisal",
        description="`surprisal` is the mean surprisal; `cch` is Pimentel et al.'s E[s²]/E[s].",
    )
    shuffled: bool = Field(
        default=False,
        description="Shuffle the tokens before counting, as a control without word order.",
    )
    held_out: int = Field(
        default=0,
        ge=0,
        description="Measure surprisal on the last so many folds, with a model of the others.",
    )
    cross_validated: bool = Field(
        default=False,
        description="Score each fold with a model of the other folds. A text in one fold is "
        f"divided into {CROSS_VALIDATION_FOLDS} for this.",
    )

    @property
    def scores_unseen_text(self) -> bool:
        """Whether the values come from text that the model was not fitted to."""
        return self.cross_validated or self.held_out > 0

    @model_validator(mode="after")
    def _cross_validation_smooths_by_default(self) -> Self:
        if self.cross_validated and "smoothing" not in self.model_fields_set:
            # Settings are frozen, and a field's default cannot depend on a later field.
            vars(self)["smoothing"] = Smoother.model_validate(_DEFAULT_BACKING_OFF)
        return self

    @model_validator(mode="after")
    def _unseen_text_can_be_scored(self) -> Self:
        if not self.scores_unseen_text:
            return self
        setting = "`cross_validated`" if self.cross_validated else "`held_out`"
        if self.cross_validated and self.held_out:
            raise invalid(
                "`cross_validated` holds out every fold in turn, so it cannot go with `held_out`",
                "remove one of the two.",
            )
        if not self.smoothing.backs_off:
            raise invalid(
                f"{setting} meets unseen n-grams, to which `{self.smoothing.name}` "
                "gives no probability",
                f"choose a smoother that backs off, such as {_DEFAULT_BACKING_OFF}.",
            )
        if self.weighting != "empirical":
            raise invalid(
                f"{setting} is a mean over tokens",
                Advice("use {}.", Setting("weighting", "empirical")),
            )
        if self.cross_validated and self.min_count > 1:
            raise invalid(
                "`cross_validated` scores every token, so it cannot drop rare n-grams",
                Advice("remove {}.", Setting("min_count")),
            )
        return self

    def check_folds(self, folds: int, *, is_whole_text: bool = True) -> None:
        """Raise ``InputError`` if holding folds out would leave none to fit the model to.

        ``is_whole_text`` says that the corpus is a text in one fold, which cross-validation divides
        into folds of its own. Where that is not yet known, the default lets one fold pass.
        """
        if self.cross_validated and folds < 2 and not is_whole_text:
            raise InputError(
                "`cross_validated` needs two folds or more, but has one",
                fix="give every size at least two folds. Counts have only the folds that they were "
                "made in, so count the text again with `--folds 8`, or use the text itself.",
            )
        if self.held_out >= folds:
            raise InputError(
                f"`held_out: {self.held_out}` leaves nothing to fit on, out of {folds} "
                + ("fold" if folds == 1 else "folds"),
                fix=Advice(
                    "give the corpus more {}, and every size more folds than are held out.",
                    Setting("folds"),
                ),
            )
