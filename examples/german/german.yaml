# The design of the paper's Figure 1, on 80 million tokens of speeches, prose and drama.
name: german
corpus:
  paths: [../../../shared/data/corpora/de/*.jsonl.zst]
  language: de
  folds: 16
sizes: {quarter: 4, half: 8, full: 16}
models:
  unsmoothed: {order: 3, smoothing: ml, weighting: model}
  smoothed: {order: 3, smoothing: witten-bell, weighting: model}
analyses:
  length:
    filters:
      - {type: lemma-list, path: ../../../shared/data/annotated/de-lemmas.txt}
      - no-numerals
    outcomes: [characters]
    top: [12500, 25000, 50000, 100000, 200000]
statistics: {partial: ranks-first, replications: 10000, level: 0.99}
seed: 1
