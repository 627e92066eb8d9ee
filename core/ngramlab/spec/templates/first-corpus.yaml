# Does surprisal in context predict a word's length better than its frequency does?
# `ngramlab check` tests this file, and `ngramlab run` runs it.
corpus:
  paths: [corpus/]      # EDIT: files, folders or globs, starting from this file's folder
  language: en          # EDIT: `ngramlab plugins list language` shows the others
  # reader: lines       # if a line is a document; otherwise each .txt file is one
  # tokenizer: whitespace   # if the text is tokenised already
  folds: 4              # documents are dealt into folds at random, so there must be 4 or more

# Parts of the corpus, as numbers of folds. They show whether more text changes the result.
sizes: {half: 2, full: all}   # if you change `folds`, change `half` with it

models:
  unsmoothed: {order: 3, smoothing: ml}
  smoothed: {order: 3, smoothing: witten-bell}
  # A control without word order. A correlation that it shows too does not come from context.
  shuffled: {order: 3, smoothing: witten-bell, shuffled: true}
  # A control that measures surprisal on a fold that the model has not seen.
  held-out: {order: 3, smoothing: witten-bell, held_out: 1}

analyses:
  length:
    filters:            # which words are correlated; the models always see every token
      - dictionary      # words that the language's lemmatiser knows
      - no-numerals
      # - {type: lemma-list, path: lemmas.txt}
    outcomes: [characters]    # or syllables: `ngramlab plugins list outcome`
    top: [1000, 5000, 25000]  # the most frequent words that pass the filters

statistics: {partial: ranks-first, replications: 10000, level: 0.99}
seed: 1
