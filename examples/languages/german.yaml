name: german
corpus:
  paths: [../../../shared/data/corpora/de/dibilit-*.jsonl.zst]
  language: de
  max_tokens: 2_000_000   # the same for all, as the values depend on a corpus's size
models:
  smoothed: {order: 3, smoothing: witten-bell}
  shuffled: {order: 3, smoothing: witten-bell, shuffled: true}
analyses:
  length:
    filters: [dictionary, no-numerals]
    top: [1000, 2000, 5000]
