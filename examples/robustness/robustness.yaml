# Does the German result survive other reasonable choices? 24 models and three partial variants.
name: robustness
corpus:
  paths: [../../../shared/data/corpora/de/*.jsonl.zst]
  language: de
models:
  grid:
    order: [2, 3]
    smoothing: [ml, witten-bell, modified-kneser-ney]
    weighting: [empirical, model]
    min_count: [1, 3]
analyses:
  length:
    filters:
      - {type: lemma-list, path: ../../../shared/data/annotated/de-lemmas.txt}
      - no-numerals
    top: [12500]
statistics: {partial: [ranks-first, semi-partial, raw-residuals], replications: 2000}
seed: 1
