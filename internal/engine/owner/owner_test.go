package owner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
)

func TestWhoseCode(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"shop/.git", "shop/submodule/.git", "clone/.hg"} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, dir), 0o777))
	}
	main := &analysis.Module{Path: "m"}
	required := &analysis.Module{Path: "d", Version: "v1.0.0"}
	relative := &analysis.Module{Path: "d", Version: "v1.0.0", Replace: &analysis.Module{Path: "../kit"}}
	absolute := &analysis.Module{Path: "d", Version: "v1.0.0", Replace: &analysis.Module{Path: root}}
	for _, c := range []struct {
		name, from, dir string
		module          *analysis.Module
		own             bool
	}{
		{"a module of the workspace, in another checkout", "shop/api", "clone", main, true},
		{"a main module below a folder called vendor", "shop/api", "vendor/x", main, true},
		{"replaced in the same checkout", "shop/api", "shop/kit", required, true},
		{"replaced in the same checkout, by an absolute path", "shop/api", "shop/kit", absolute, true},
		{"replaced by another checkout", "shop/api", "clone", required, false},
		{"replaced by a submodule", "shop/api", "shop/submodule/p", required, false},
		{"replaced by a folder outside the checkout", "shop/api", "loose", required, false},
		{"replaced, in a checkout with @v in its name", "ci@vm1/api", "ci@vm1/kit", required, true},
		{"replaced, in a checkout that is named like a release", "m@v1.2.0/api", "m@v1.2.0/kit", relative, true},
		{"replaced, in a checkout below a folder called vendor", "vendor/shop/api", "vendor/shop/kit", required, true},
		{"vendored", "shop/api", "shop/api/vendor/d", required, false},
		{"a module cache in the checkout", "shop/api", "shop/.go/d@v1.0.0", required, false},
		{"no version control", "export/api", "export/kit", required, true},
		{"no version control, and an absolute path", "export/api", "loose", absolute, false},
	} {
		user := Of(main, filepath.Join(root, c.from, "a.go"))
		assert.Equal(t, c.own, user.SharedWith(Of(c.module, filepath.Join(root, c.dir, "b.go"))), c.name)
	}
}
