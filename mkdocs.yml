site_name: ngramlab
theme: {name: readthedocs, highlightjs: false}
# Links name .html files, so that the site can be opened from disk.
use_directory_urls: false
extra_css: [site.css]
hooks: [docs/site_hooks.py]
markdown_extensions:
  - admonition
  - toc: {permalink: true}
  - pymdownx.arithmatex: {generic: true, inline_syntax: [dollar], block_syntax: [dollar]}
  - pymdownx.highlight: {noclasses: true, pygments_style: default}
  - pymdownx.superfences
exclude_docs: |
  *.py
  site_search.js
  __pycache__/
validation: {anchors: warn, omitted_files: warn, unrecognized_links: warn}
nav:
  - index.md
  - Tutorials:
      - tutorials/first-study.md
      - tutorials/reading-times.md
      - tutorials/plugins.md
  - How to run a study:
      - how-to/experiments.md
      - how-to/comparative-studies.md
      - how-to/regression.md
      - how-to/neural-models.md
      - how-to/report.md
      - how-to/python-and-r.md
      - how-to/replication.md
      - how-to/large-corpora.md
      - how-to/clusters.md
  - How to use your files:
      - how-to/corpora.md
      - how-to/annotated-corpora.md
      - how-to/count-files.md
      - how-to/languages.md
      - how-to/word-data.md
      - how-to/lexicons.md
  - How to use language models:
      - how-to/language-models.md
      - how-to/scoring.md
      - how-to/model-files.md
      - how-to/mixtures.md
      - how-to/ngram-tables.md
      - how-to/from-other-toolkits.md
  - Reference:
      - reference/commands.md
      - reference/spec.md
      - reference/components.md
      - reference/results.md
      - reference/word-filters.md
      - reference/tokenisation.md
      - reference/cache.md
      - reference/plugin-basics.md
      - reference/plugin-kinds.md
      - reference/glossary.md
  - Reference for file formats:
      - reference/corpus-formats.md
      - reference/count-formats.md
      - reference/table-formats.md
      - reference/lexicon-formats.md
      - reference/stimuli.md
      - reference/model-formats.md
      - reference/store-format.md
  - Explanation:
      - explanation/method.md
      - explanation/statistics.md
      - explanation/smoothers.md
      - explanation/notation.md
      - explanation/architecture.md
      - performance.md
