version: "2"
linters:
  default: standard
  enable:
    - misspell
    - nolintlint
    - unconvert
  exclusions:
    presets:
      - std-error-handling
    paths:
      - testdata/
formatters:
  enable:
    - gofmt
  exclusions:
    paths:
      - testdata/
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
