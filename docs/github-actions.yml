# Copy this to .github/workflows/zcvet.yml, and keep the job that you want.
# Both expect zcvet as a tool of the module: see docs/install.md.
# In a workspace, write "go-version-file: go.work".
name: zcvet

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # Marks findings in the pull request's diff, and fails if there are any.
  annotate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: go tool zcvet report -format=github

  # Sends findings to code scanning, which tracks them between commits.
  code-scanning:
    runs-on: ubuntu-latest
    permissions:
      actions: read # in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      # Status 3 means findings, which are to be uploaded. Any other is an error.
      - run: go tool zcvet report -format=sarif > zcvet.sarif || [ $? -eq 3 ]
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: zcvet.sarif
          category: zcvet
