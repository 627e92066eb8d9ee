"""Estimators of P(word | context)."""

import ngramlab
from ngramlab_plugins.smoothers.maximum_likelihood import MaximumLikelihood
from ngramlab_plugins.smoothers.witten_bell import WittenBell


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [MaximumLikelihood, WittenBell]
