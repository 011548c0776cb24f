# "golangci-lint custom" builds ./golangci-lint-zcvet from this file.
# See docs/golangci-lint.md.
version: v2.15.0
name: golangci-lint-zcvet
plugins:
  - module: github.com/zcvet/zcvet
    import: github.com/zcvet/zcvet/golangci
    path: . # zcvet's checkout; for a published release, write "version: vX.Y.Z" instead
