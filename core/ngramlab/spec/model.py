"""One n-gram model, and the per-word measure taken from it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ngramlab.errors import InputError
from ngramlab.interfaces.component import Settings, invalid
from ngramlab.interfaces.smoother import Smoother

MAX_ORDER = 6
#: The paper reports the share of types that occur more often than this.
FREQUENT = 40
Weighting = Literal["empirical", "model", "normalized"]


class ModelSpec(Settings):
    """An n-gram model, and how its surprisals are averaged for each word."""

    order: int = Field(default=3, ge=1, le=MAX_ORDER, description="Words in an n-gram.")
    smoothing: Smoother = Field(
        default_factory=lambda: Smoother.model_validate("ml"),
        description="The estimator. Default: ml.",
    )
    weighting: Weighting = Field(
        default="empirical",
        description="How contexts are weighted: `empirical` is the mean over the word's tokens, "
        "`model` is the paper's equation A2, and `normalized` scales those weights to sum to 1.",
    )
    min_count: int = Field(
        default=1, ge=1, lt=2**62, description="N-grams that occur less often are dropped first."
    )
    direction: Literal["forward", "backward"] = Field(
        default="forward", description="`backward` predicts each word from those that follow it."
    )
    measure: Literal["surprisal", "cch"] = Field(
        default="surprisal", description="Mean surprisal, or Pimentel et al.'s E[s²]/E[s]."
    )
    shuffled: bool = Field(default=False, description="A control: shuffle the tokens first.")
    held_out: int = Field(
        default=0, ge=0, description="A control: measure on this many folds, fit on the others."
    )

    @model_validator(mode="after")
    def _held_out_is_defined(self) -> Self:
        if self.held_out and not self.smoothing.backs_off:
            raise invalid(
                f"`held_out` meets unseen n-grams, to which `{self.smoothing.name}` "
                "gives no probability",
                "choose a smoother that backs off, such as witten-bell.",
            )
        if self.held_out and self.weighting != "empirical":
            raise invalid("`held_out` is a mean over tokens", "use `weighting: empirical`.")
        return self

    def check_folds(self, folds: int) -> None:
        """Refuse to hold out all of so many folds."""
        if self.held_out >= folds:
            raise InputError(
                f"`held_out: {self.held_out}` leaves nothing to fit on, out of {folds} "
                + ("fold" if folds == 1 else "folds"),
                fix="give the corpus more `folds`, and every size more folds than are held out.",
            )
