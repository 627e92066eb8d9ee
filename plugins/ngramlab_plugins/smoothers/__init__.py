"""Estimators of P(word | context)."""

import ngramlab
from ngramlab_plugins.smoothers.additive import Additive
from ngramlab_plugins.smoothers.discounting import AbsoluteDiscounting, KneserNey
from ngramlab_plugins.smoothers.jelinek_mercer import JelinekMercer
from ngramlab_plugins.smoothers.katz import Katz
from ngramlab_plugins.smoothers.maximum_likelihood import MaximumLikelihood
from ngramlab_plugins.smoothers.modified_kneser_ney import ModifiedKneserNey
from ngramlab_plugins.smoothers.ppm import PpmA, PpmD
from ngramlab_plugins.smoothers.witten_bell import WittenBell


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [
        MaximumLikelihood,
        WittenBell,
        ModifiedKneserNey,
        KneserNey,
        AbsoluteDiscounting,
        Additive,
        JelinekMercer,
        Katz,
        PpmA,
        PpmD,
    ]
