package facts

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// counted adds a package to deps, and notes in made when its unit is made.
func counted(deps *Program, path string, unit *ir.Unit, made *[]string) *Program {
	return deps.With(path, ir.Header{}, func() *ir.Index { return new(ir.Index) }, func() *ir.Unit {
		*made = append(*made, path)
		return unit
	})
}

func TestSummaryIsMadeOnceAndOnlyOnDemand(t *testing.T) {
	var made []string
	a, b := counted(Merge(nil), "a", &ir.Unit{Path: "a"}, &made), counted(Merge(nil), "b", nil, &made)
	deps := Merge([]*Fact{&a.Fact, &b.Fact})
	c := counted(deps, "c", nil, &made)
	assert.NotNil(t, c.Index("a"))
	assert.Nil(t, deps.Index("c"), "a summary in the making cannot wait for itself")
	assert.Empty(t, made)

	assert.Same(t, c.Unit("a"), a.Unit("a"))
	assert.Nil(t, c.Unit("c"))
	assert.Equal(t, []string{"a", "c"}, made)

	var buf bytes.Buffer
	require.NoError(t, gob.NewEncoder(&buf).Encode(&c.Fact))
	assert.Equal(t, []string{"a", "c", "b"}, made)
	decoded := new(Fact)
	require.NoError(t, gob.NewDecoder(&buf).Decode(decoded))
	after := Merge([]*Fact{decoded})
	assert.Equal(t, "a", after.Unit("a").Path)
	assert.Nil(t, after.Unit("b"))
	assert.NotNil(t, after.Index("b"))
}

func TestADeferredFactLoadsOnlyWhatIsUsed(t *testing.T) {
	var made, loaded []string
	parts := counted(Merge(nil), "a", &ir.Unit{Path: "a"}, &made).Parts()
	var std, a Fact
	std.Std("go1.24")
	a.Defer("a", ir.Header{Module: "m", Funcs: 9}, []any{&std}, func(part string) []byte {
		loaded = append(loaded, part)
		data, err := parts[part]()
		require.NoError(t, err)
		return data
	})
	p := Merge([]*Fact{&a})
	assert.Equal(t, "go1.24", p.Toolchain)
	assert.Empty(t, loaded)
	assert.NotNil(t, p.Index("a"))
	assert.Empty(t, made)
	assert.Equal(t, "a", p.Unit("a").Path)
	assert.Equal(t, []string{"index", "unit"}, loaded)
}

// A field that Defer does not fill would be lost in zcvet's own driver alone.
func TestDeferFillsEveryField(t *testing.T) {
	var std, a Fact
	std.Std("go1.24")
	a.Defer("a", ir.Header{Module: "m", Funcs: 9}, []any{&std}, nil)
	for field, value := range reflect.ValueOf(a).Fields() {
		assert.False(t, value.IsZero(), field.Name)
	}
	assert.Equal(t, &ir.Header{Module: "m", Funcs: 9}, Merge([]*Fact{&a}).Header("a"))
	for field := range reflect.TypeFor[Package]().Fields() {
		if field.IsExported() && field.Name != "Path" && field.Name != "Header" {
			assert.Contains(t, a.Parts(), strings.ToLower(field.Name))
		}
	}
}

func TestADeferredFactInheritsWhatItsPassWorkedOut(t *testing.T) {
	for _, worked := range []bool{true, false} {
		pass, want := counted(Merge(nil), "a", nil, new([]string)), "importer's"
		if worked {
			want = pass.Memo("a", func() any { return "own" }).(string)
		}
		var a Fact
		a.Defer("a", ir.Header{}, nil, nil)
		a.Inherit(&pass.Fact)
		assert.Equal(t, want, Merge([]*Fact{&a}).Memo("a", func() any { return "importer's" }))
	}
}
