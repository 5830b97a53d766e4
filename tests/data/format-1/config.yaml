variants: 3
runs: 1
models: [sample]
entries:
  sample: {model: openai/sample, prices: {input: 1000, output: 1000}}
