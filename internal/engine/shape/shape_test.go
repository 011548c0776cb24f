package shape_test

import (
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// classify returns a classifier for some declarations, and the scope that has them.
func classify(t *testing.T, decls string) (*shape.Classifier, *types.Scope) {
	p := lowertest.Check(t, decls)
	p.Deps = facts.Merge(nil)
	return shape.NewClassifier(p.Types, p), p.Types.Scope()
}

func TestStreamsAndHolders(t *testing.T) {
	const decls = `
		type wrapper struct{ r io.Reader }
		func (w *wrapper) Read(p []byte) (int, error) { return w.r.Read(p) }
		type holder struct{ r io.Reader }
		type opener struct{}
		func (opener) Fetch() io.Reader { return nil }
		type lookalike struct{}
		func (lookalike) Read(name string) (int, error) { return 0, nil }
		type box[T any] struct{ v T }
		var v `
	const (
		stream  = "stream" // which also carries one
		holder  = "holder"
		neither = ""
	)
	for typ, want := range map[string]string{
		"io.Reader": stream, "*os.File": stream, "net.Listener": stream, "http.Handler": stream, "http.FileSystem": stream,
		"*wrapper": stream, "struct{ io.Writer }": stream, "[]net.Conn": stream, "func() io.Reader": stream,
		"holder": holder, "map[string]*holder": holder, "opener": holder, "box[io.Reader]": holder, "func(*holder)": holder,
		"int": neither, "[]byte": neither, "error": neither, "any": neither, "time.Time": neither, "lookalike": neither,
	} {
		c, scope := classify(t, decls+typ)
		v := scope.Lookup("v").Type()
		assert.Equal(t, want == stream, c.Streams(v), "Streams(%s)", typ)
		assert.Equal(t, want != neither, c.Carries(v), "Carries(%s)", typ)
	}
}

// While a is judged, b is met and leads only back to a. That "no" must not be kept.
func TestAnswersAboutACycleDoNotDependOnTheOrderOfQuestions(t *testing.T) {
	for _, order := range [][]string{{"a", "b", "idle"}, {"idle", "b", "a"}} {
		c, scope := classify(t, `type a struct{ b *b; idle *idle; r io.Reader }; type b struct{ a *a }; type idle struct{ next *idle }`)
		for _, name := range order {
			assert.Equal(t, name != "idle", c.Carries(scope.Lookup(name).Type()), "%s, in the order %v", name, order)
		}
	}
}

func TestTraced(t *testing.T) {
	for typ, want := range map[string]bool{
		"io.Reader": true, "any": true, "[]any": true, "*os.File": true, "*sync.Map": true,
		"holder": false, "*holder": false, // their fields are traced
		"string": false, "error": false, "loop": false,
	} {
		c, scope := classify(t, "type holder struct{ r io.Reader }; type loop *loop; var v "+typ)
		assert.Equal(t, want, c.Traced(scope.Lookup("v").Type()), typ)
	}
}

func TestIsIO(t *testing.T) {
	for method, want := range map[string]bool{
		"Read(p []byte) (int, error)":                true,
		"WriteAt(p []byte, at int64) (int, error)":   true,
		"ReadFrom(r io.Reader) (int64, error)":       true,
		"SyscallConn() (syscall.RawConn, error)":     true,
		"Read(p []byte) error":                       false,
		"Write(s string) (int, error)":               false,
		"WriteTo(p []byte, a net.Addr) (int, error)": false, // as a packet socket has
		"WriteTo(w io.Writer) (int, error)":          false,
	} {
		_, scope := classify(t, "type T interface{ "+method+" }")
		m := scope.Lookup("T").Type().Underlying().(*types.Interface).Method(0)
		assert.Equal(t, want, shape.IsIO(m), method)
		assert.Equal(t, ir.Ref{Pkg: "example.com/p", Name: "T." + m.Name()}, shape.RefOf(m))
	}
}
