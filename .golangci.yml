version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [centre, centres, centred]
  exclusions:
    generated: lax
    rules:
      - { path: _test\.go, text: exitAfterDefer } # examples stop at an error, as short programs do
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
