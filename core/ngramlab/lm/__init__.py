"""N-gram models that can be queried: training, lookup, files and scoring.

``training`` has the engine estimate a model, and ``loading`` opens a saved one. Either gives a
``tree.Tree``, which looks up word ids. ``model.NgramModel`` wraps it for users, and ``phrases``
turns their words into ids. ``compact`` is the small form of a tree, and ``saving`` writes any form
as any other. ``scoring`` runs a tree over a corpus, and ``regions`` over stimuli.
"""
