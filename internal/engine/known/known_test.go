package known

import (
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// std is type-checked from source, since export data leaves out private types.
var std = sync.OnceValues(func() ([]*packages.Package, error) {
	config := &packages.Config{Mode: packages.LoadTypes | packages.NeedSyntax}
	return packages.Load(config, slices.Collect(maps.Keys(funcs))...)
})

func lookup(t *testing.T, path, name string) types.Object {
	t.Helper()
	pkgs, err := std()
	require.NoError(t, err)
	i := slices.IndexFunc(pkgs, func(pkg *packages.Package) bool { return pkg.PkgPath == path })
	require.GreaterOrEqual(t, i, 0, "no package %s", path)
	name, method, isMethod := strings.Cut(name, ".")
	obj := pkgs[i].Types.Scope().Lookup(name)
	require.NotNil(t, obj, "no %s.%s", path, name)
	if isMethod {
		obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, obj.Pkg(), method)
		require.NotNil(t, obj, "no %s.%s.%s", path, name, method)
	}
	return obj
}

func TestMethodLists(t *testing.T) {
	for key, described := range Types {
		if strings.Contains(key, "?") {
			continue
		}
		t.Run(key, func(t *testing.T) {
			name, isPointer := strings.CutPrefix(key, "*")
			path, name, _ := strings.Cut(name, ".")
			if key == NopCloser {
				name = "nopCloserWriterTo" // the entry stands for both variants
			}
			typ := lookup(t, path, name).Type()
			if isPointer {
				typ = types.NewPointer(typ)
			}
			var want []string
			for m := range types.NewMethodSet(typ).Methods() {
				forPackets := key == UnixConn && (m.Obj().Name() == "ReadFrom" || m.Obj().Name() == "WriteTo")
				if m.Obj().Exported() && !forPackets {
					want = append(want, m.Obj().Name())
				}
			}
			assert.ElementsMatch(t, want, strings.Fields(described.Methods))
			if described.Layer != nil {
				assert.Equal(t, slices.Contains(want, described.Side.Transfer()), described.Layer.Transfer != nil)
			}
		})
	}
}

func TestFunctionsExist(t *testing.T) {
	// What the type of the argument Arg must contain, for the models that have one sort.
	argument := map[Model]string{
		OpenFile: "string", OpenFlags: "string", SetHeader: "string", DelHeader: "string", Limit: "int64",
		ServeContent: "io.ReadSeeker", ServeFileFS: "fs.FS", FileServerFS: "fs.FS", FileServer: "http.FileSystem",
		NewRequest: "io.Reader", Post: "io.Reader", Send: "http.Request", Buffering: "http.Handler", Tee: "io.Reader",
		Serve: "net/http", ServeOn: "http.", ServeTLS: "net/http", Strip: "http.Handler", CopyFS: "fs.FS", CloneRequest: "context.Context",
		Route: "http.",
	}
	for path, table := range funcs {
		assert.True(t, IsStd(path) || path == ZeroCopy, path)
		for name, f := range table {
			if strings.Contains(name, "?") {
				continue
			}
			t.Run(path+"."+name, func(t *testing.T) {
				fn, ok := lookup(t, path, name).(*types.Func)
				require.True(t, ok)
				args := slices.Collect(fn.Signature().Params().Variables())
				if recv := fn.Signature().Recv(); recv != nil {
					args = slices.Insert(args, 0, recv)
				}
				if want, ok := argument[f.Model]; ok {
					require.Less(t, f.Arg, len(args))
					assert.Contains(t, args[f.Arg].Type().String(), want)
				}
				if f.Type != "" && f.Model != Struct && f.Type != Server && f.Type != DefaultMux {
					assert.NotNil(t, Types[f.Type], f.Type)
				}
			})
		}
	}
}

func TestIsStd(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName}, "std")
	require.NoError(t, err)
	require.NotEmpty(t, pkgs)
	for _, pkg := range pkgs {
		assert.True(t, IsStd(pkg.PkgPath), pkg.PkgPath)
	}
	for _, path := range []string{"command-line-arguments", "app", "example.com/io", "netx/http"} {
		assert.False(t, IsStd(path), path)
	}
}

func TestRouterOf(t *testing.T) {
	for path, router := range routers {
		assert.Same(t, router, RouterOf(path))
		assert.Same(t, router, RouterOf(path+"/v12"))
		assert.Nil(t, RouterOf(path+"/v5/middleware"))
		assert.Nil(t, RouterOf(path+"/validate"))
	}
}
