variants: 2
runs: 1
unverified: true
protocols: [challenge, oracle-carryover, terse]
models: [good, slipping]
entries:
  good: {model: openai/good, prices: {input: 2, output: 10, cached_input: 0.5, cache_write: 3}}
  slipping: {model: openai/slipping, max_tokens: 500, stream: false}
require_signoffs: []
