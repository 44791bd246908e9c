version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, usetesting]
  settings:
    gocritic:
      disabled-checks: [dupSubExpr, underef] # these fire on what cgo generates
    misspell:
      ignore-rules: [mosquitto]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mgvision/mgvision]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
