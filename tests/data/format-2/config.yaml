variants: 2
runs: 1
unverified: true
protocols: [challenge, terse]
models: [good]
entries:
  good: {model: openai/good, prices: {input: 2, output: 10}}
