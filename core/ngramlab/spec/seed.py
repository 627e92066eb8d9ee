"""The type of the setting `seed`, from which all random numbers are derived."""

from typing import Annotated

from pydantic import Field

Seed = Annotated[
    int, Field(ge=0, lt=2**63, description="The random seed for folds, shuffles and the bootstrap.")
]
