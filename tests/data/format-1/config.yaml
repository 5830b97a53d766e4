variants: 3
runs: 1
models: [sample]
entries:
  sample: {model: openai/sample, prices: {input: 1000, output: 1000}}
  builtin: {model: openai/agent, tracks: [isolated]}
  outside:
    model: openai/agent
    harness: command
    command: [sh, -c, 'curl -s -d "{\"model\": \"agent\", \"messages\": []}" $OPENAI_BASE_URL/chat/completions; echo 1 > /output/final_answer.txt']
