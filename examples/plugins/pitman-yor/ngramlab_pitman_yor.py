from typing import ClassVar

from pydantic import Field

import ngramlab


class PitmanYor(ngramlab.Smoother):
    """A hierarchical Pitman-Yor process in which each word type sits at one table."""

    name: ClassVar[str] = "pitman-yor"
    single_start: ClassVar[bool] = True
    discount: float = Field(default=0.75, gt=0, lt=1, description="What each table gives up.")
    strength: float = Field(default=1, ge=0, description="The pull of a new table.")

    def split(self, level: ngramlab.Level) -> ngramlab.Split:
        customers = level.continuation_count  # Each table sends one to the shorter context.
        seated = level.context_tokens if level.is_top else level.sum_by_context(customers)
        own = (customers - self.discount) / (total := seated + self.strength)[level.context]
        return ngramlab.Split(own, (self.strength + self.discount * level.context_types) / total)


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [PitmanYor]
