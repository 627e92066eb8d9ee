# The design of the paper's Figure 2: English novels, with durations from LJ Speech.
name: english
corpus:
  paths: [../../../shared/data/corpora/en/*.jsonl.zst]
  language: en
  folds: 16
sizes: {quarter: 4, half: 8, full: 16}
models:
  unsmoothed: {order: 3, smoothing: ml, weighting: model}
  smoothed: {order: 3, smoothing: witten-bell, weighting: model}
lexicons:
  speech: {type: textgrid, paths: [../../../shared/data/speech/ljspeech-textgrids.tar.zst]}
analyses:
  production:
    filters: [dictionary, no-numerals, {type: phonetic, lexicon: speech}]
    # The TextGrids give durations; the syllables come from the spelling.
    outcomes: [{type: duration, lexicon: speech}, syllables]
statistics: {partial: ranks-first, replications: 10000, level: 0.99}
seed: 1
