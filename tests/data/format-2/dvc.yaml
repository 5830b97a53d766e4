# DVC versions the private data; Snakemake decides what to recompute. So each stage always runs,
# and `persist` keeps DVC from emptying its folders first. Set up with `physassay private init`.
stages:
  gold:
    cmd: snakemake --cores all gold
    always_changed: true
    deps: [private/seed, private/problems]
    outs:
      - private/gold: {persist: true}
  leaderboard:
    cmd:
      - snakemake --cores all results/leaderboard.csv
      - cp results/metrics.json results/scores.csv results/versions.json .
    always_changed: true
    deps: [private/gold]
    outs:
      - private/responses: {persist: true}
      - private/reviews: {persist: true}
    metrics:
      - metrics.json: {cache: false, persist: true}

# `dvc params diff` shows which settings changed, and whether the gold, wording or prompts did.
params:
  - config.yaml
  - versions.json

plots:
  - accuracy:
      template: bar_horizontal
      title: Accuracy
      x: accuracy
      y: {scores.csv: row}
      y_label: entry
