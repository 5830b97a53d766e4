variants: 1
runs: 1
