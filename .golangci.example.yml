# Merge this into your .golangci.yml. It needs a golangci-lint that was built
# with the plugin: see docs/golangci-lint.md.
version: "2"
linters:
  enable:
    - zcvet
  settings:
    custom:
      zcvet:
        type: module
        description: Reports copies that lose sendfile, splice or copy_file_range.
        original-url: github.com/zcvet/zcvet
        # Each of these would win over .zcvet.yml, which the other hosts read too.
        settings:
          # checks: [default] # default, all and names, with -name to remove one
          # go: "" # the standard library to model, such as "1.24"; empty for the toolchain's
          # proven: false # report only where both ends are proven
          # assume-tls: false # report nothing about a ResponseWriter
          # unsafe-fixes: false # let --fix make the fixes that need a reviewer
issues:
  # By default golangci-lint shows three issues with the same text, and one a line.
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false
