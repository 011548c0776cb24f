// Package hosts tests zcvet as its users run it: as a command, under go vet, in
// golangci-lint, in Neovim, and installed. .ci/install-hosts installs the
// programs that these tests drive.
package hosts
