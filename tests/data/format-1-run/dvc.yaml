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
      - cp results/metrics.json metrics.json
    always_changed: true
    deps: [private/gold]
    outs:
      - private/responses: {persist: true}
      - private/reviews: {persist: true}
    metrics:
      - metrics.json: {cache: false, persist: true}
