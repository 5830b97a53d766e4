format: 1
fixed: true
title: drag
benchmark: harbor
fields:
- fluid-dynamics
imported:
  source: harbor
  ids:
  - drag
  unmet: []
  sha256: 261ef4169cadf65a5a1fce48c34cf17711b8df30c455573b806464ec36b0e19c
parts:
  challenge:
    level: challenge
tasks:
  realistic:
    instruction: Solve the drag task. Write to /output/final_answer.txt.
    verifier: tests
    artifacts:
    - /output
    answers:
    - /output/final_answer.txt
    workdir: /workspace
    variables: {}
    verifier_seconds: 600
    limits:
      hours: 0.5
      disk_mb: 500
      cpus: 1
      memory_mb: 1024
    files:
      /workspace/speed.txt: realistic/workspace/speed.txt
    verifier_files:
      /workspace/speed.txt: realistic/workspace/speed.txt
    verifier_workdir: null
    verifier_variables: {}
