exclude:
  # These fail on purpose.
  - examples/*/broken
  - testdata
  # check runs no kustomize plugin, and would warn of that. A test covers this one.
  - examples/exec-path/repaired
