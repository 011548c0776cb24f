package goenv

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCanRead(t *testing.T) {
	b := Build{Version: "v1.2.0", Go: "go1.26.8 X:nodwarf5", Published: true}
	for _, toolchain := range []string{"go1.22.12", "go1.26.0", "go1.26.9", "devel +abc", ""} {
		assert.NoError(t, b.CanRead(toolchain), toolchain)
	}
	assert.Error(t, b.CanRead("go1.27rc1"))
	assert.EqualError(t, b.CanRead("go1.27.3"), "built with too old a Go: this code needs go1.27, not go1.26.8; "+
		"rebuild with: GOTOOLCHAIN=go1.27.3 go install github.com/zcvet/zcvet/cmd/zcvet@v1.2.0")
	b.Published = false
	assert.ErrorContains(t, b.CanRead("go1.27.3"), "in zcvet's checkout with: GOTOOLCHAIN=go1.27.3 go install ./cmd/zcvet")
}

func TestReadOnly(t *testing.T) {
	env, err := Read(t.Context(), "")
	require.NoError(t, err)
	assert.True(t, env.ReadOnly(filepath.Join(env.GOROOT, "src", "io", "io.go")))
	assert.True(t, env.ReadOnly(filepath.Join(env.GOMODCACHE, "x")))
	assert.False(t, env.ReadOnly(env.GOROOT+"-project"))
	assert.False(t, env.ReadOnly(env.GOMOD))
}

func TestSwitched(t *testing.T) {
	assert.True(t, Env{GOMODCACHE: "mod", GOROOT: filepath.Join("mod", "golang.org", "toolchain@v0.0.1")}.Switched())
	assert.False(t, Env{GOMODCACHE: "mod", GOROOT: "go"}.Switched())
}
