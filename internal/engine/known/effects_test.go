package known

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

func TestEffectsNameRealFunctions(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedSyntax}, slices.Collect(maps.Keys(effects))...)
	require.NoError(t, err)
	require.Len(t, pkgs, len(effects))
	for _, pkg := range pkgs {
		declared := []string{"*", "Context.Done", "Context.Err"} // those of an interface have no declaration
		for _, file := range pkg.Syntax {
			for _, d := range file.Decls {
				if fn, ok := d.(*ast.FuncDecl); ok && fn.Recv == nil {
					declared = append(declared, fn.Name.Name)
				} else if ok {
					declared = append(declared, strings.TrimPrefix(types.ExprString(fn.Recv.List[0].Type), "*")+"."+fn.Name.Name)
				}
			}
		}
		for _, names := range effects[pkg.PkgPath] {
			assert.Subset(t, declared, strings.Fields(names), pkg.PkgPath)
		}
	}
}

func TestModelsOfCopiesAgreeWithEffects(t *testing.T) {
	for name, f := range funcs["io"] {
		assert.Equal(t, f.Model.IsCopy(), MovesBytes("io", name), name)
	}
}
