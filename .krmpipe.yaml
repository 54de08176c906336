# These fail on purpose.
exclude:
  - examples/*/broken
