channels:
  - conda-forge
dependencies:
  - c-compiler
