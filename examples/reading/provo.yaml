# Which model's surprisal best predicts the reading times of the Provo corpus?
# GPT-2 needs `pip install ".[transformer]"`, run in ngramlab's folder.
# Get the data in the folder examples/:
#   git clone --depth 1 https://github.com/COST-ELTeC/ELTeC-eng data/ELTeC-eng
#   git clone --depth 1 https://github.com/tpimentelms/probability-of-a-word-experiments data/provo
corpus:
  paths: ../data/ELTeC-eng/level1/*.xml
  reader: {type: tei, document: chapter}
  language: en
models:
  bigram: {order: 2, smoothing: kneser-ney}
  fivegram: {order: 5, smoothing: kneser-ney}
  gpt2: {type: transformer, model: openai-community/gpt2}
analyses:
  reading:
    type: regression
    tokens:
      path: ../data/provo/checkpoints/rt/merged_data/provo-gpt2-small.tsv
      text: word
      by: text_id
      position: word_id
      outcome: time  # mean first-pass time in ms, in which a skip counts as 0
    # The controls are the default ones: length, frequency and punctuation.
    lags: 2
