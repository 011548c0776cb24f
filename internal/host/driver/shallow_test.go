package driver

import (
	"bytes"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/gcexportdata"
)

const everyKindOfType = `package p

import (
	"cmp"
	"io"
	"iter"
	"net/http"
	"os"
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	Wait        = 3 * time.Second
	Mode        = os.ModeDir
	Pi, Yes, No = 3.14, true, "no"
)

var (
	Client  = http.DefaultClient
	Raw     unsafe.Pointer
	Mixed   map[[4]byte]<-chan []*struct{ hidden int "tag" }
	Current atomic.Pointer[Tree[int]]
)

type (
	Server   http.Server
	Info     = os.FileInfo
	Pairs[K comparable] = iter.Seq2[K, *Tree[string]]
	Tree[T cmp.Ordered] struct {
		*os.File
		left, right *Tree[T]
		_, _        T
	}
	Both interface {
		io.ReadCloser
		io.WriteCloser
		Close() error
		Stat() (os.FileInfo, error)
		stater
	}
	stater    interface{ Stat() (Info, error) }
	Number    interface{ ~int | time.Duration }
	Less[T Less[T]] interface{ Less(T) bool }
	Loop      struct{ Next func(Again) }
	Again     = []Loop
	secret    struct{ io.Reader }
)

func (t *Tree[U]) All() iter.Seq[U]                   { return nil }
func (Tree[_]) private(...any)                        {}
func Sum[S ~[]E, E Number](s S, more ...E) Pairs[E]   { return nil }
func Secret() (s secret, c interface{ comparable2() }) { return }
`

// decoded returns every declaration of a package after it has been through export data, with its place.
func decoded(t *testing.T, fset *token.FileSet, pkg, exported *types.Package) (lines []string, size int) {
	var buf bytes.Buffer
	require.NoError(t, gcexportdata.Write(&buf, fset, exported))
	size = buf.Len()

	known := map[string]*types.Package{}
	var add func([]*types.Package)
	add = func(imports []*types.Package) {
		for _, p := range imports {
			if known[p.Path()] == nil {
				known[p.Path()] = p
				add(p.Imports())
			}
		}
	}
	add(pkg.Imports())
	files := token.NewFileSet()
	files.AddFile("", fset.Base(), 0)
	got, err := gcexportdata.Read(&buf, files, known, pkg.Path())
	require.NoError(t, err)

	for _, name := range got.Scope().Names() {
		obj := got.Scope().Lookup(name)
		lines = append(lines, files.Position(obj.Pos()).String()+" "+obj.String(), obj.Type().Underlying().String())
		if c, ok := obj.(*types.Const); ok {
			lines = append(lines, c.Val().ExactString())
		}
		for _, recv := range []types.Type{obj.Type(), types.NewPointer(obj.Type())} {
			for m := range types.NewMethodSet(recv).Methods() {
				lines = append(lines, m.Obj().Id()+" "+m.String())
			}
		}
	}
	return lines, size
}

func TestShallowExportDataDecodesAsDeepDoes(t *testing.T) {
	fset := token.NewFileSet()
	imports := importer.ForCompiler(fset, "gc", nil)
	f, err := parser.ParseFile(fset, "p.go", everyKindOfType, 0)
	require.NoError(t, err)
	pkg, err := (&types.Config{Importer: imports}).Check("p", fset, []*ast.File{f}, nil)
	require.NoError(t, err)

	want, deepSize := decoded(t, fset, pkg, pkg)
	got, size := decoded(t, fset, pkg, shallow(pkg))
	assert.Equal(t, want, got)
	assert.Less(t, 10*size, deepSize)

	for _, path := range []string{"net/http", "slices", "sync/atomic", "go/types", "unique"} {
		pkg, err := imports.Import(path)
		require.NoError(t, err)
		want, _ := decoded(t, fset, pkg, pkg)
		got, _ := decoded(t, fset, pkg, shallow(pkg))
		assert.Equal(t, want, got, path)
	}
}
