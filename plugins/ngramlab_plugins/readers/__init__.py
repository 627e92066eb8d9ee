"""Readers of corpora: ``documents`` for running text, and ``columns`` for a row per line.

The bases that both use (``base``, ``where``, ``tagsets`` and ``lemmas``) are in ``documents``.
"""
