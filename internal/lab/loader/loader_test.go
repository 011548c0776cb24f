package loader

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

func load(t *testing.T, source string, env ...string) *packages.Package {
	dir := drivertest.Tree(t, "-- go.mod --\nmodule m\ngo 1.22\n-- m.go --\npackage m\nimport \"syscall\"\n"+source)
	pkgs, err := Load(packages.Config{Dir: dir, Env: env}, ".")
	require.NoError(t, err)
	return pkgs[0]
}

func TestLoadsShareTheStandardLibraryOfOneSystem(t *testing.T) {
	const source = "var _ = syscall.Sendfile"
	first, second, windows := load(t, source, "GOOS=linux"), load(t, source, "GOOS=linux"), load(t, source, "GOOS=windows")
	assert.Same(t, first.Imports["syscall"].Types, second.Imports["syscall"].Types)
	assert.Empty(t, second.Errors)
	assert.NotEmpty(t, windows.Errors, "it has no Sendfile")
}

func TestAnErrorInABodyIsFound(t *testing.T) {
	p := load(t, "func f() { syscall.Missing() }")
	assert.True(t, p.IllTyped)
	assert.ErrorContains(t, p.Errors[0], "undefined: syscall.Missing")
}
