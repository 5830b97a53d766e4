runs: 1
problems: [lists-*]
models: [good]
entries:
  good: {model: openai/good, prices: {input: 2, output: 10}}
