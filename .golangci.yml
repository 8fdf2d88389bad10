version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # A deferred release has nobody to report to.
      - linters: [errcheck]
        source: '^\s*defer .*\.(Close|Free)\(\)$'
      # In floating-point code a conversion to the same type forbids fusing.
      - linters: [unconvert]
        source: 'float(32|64)\('
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-serial-runners: true
