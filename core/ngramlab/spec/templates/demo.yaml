# Does surprisal in context predict a word's length better than its frequency does?
name: demo
corpus:
  reader: demo          # the American Standard Version of the Bible, a chapter a document
  language: en
  folds: 8
sizes: {half: 4, full: all}
models:
  unsmoothed: {order: 3, smoothing: ml}
  smoothed: {order: 3, smoothing: witten-bell}
  # Two controls, since values from so small a corpus largely reflect its size.
  shuffled: {order: 3, smoothing: witten-bell, shuffled: true}
  held-out: {order: 3, smoothing: witten-bell, held_out: 2}
analyses:
  length:
    filters: [dictionary, no-numerals]
    outcomes: [characters]
    top: [500, 1000, 2000]
statistics: {partial: ranks-first, replications: 10000, level: 0.99}
seed: 1
