package facts

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// counted adds a package to deps, and notes in made when its unit is made.
func counted(deps *Program, path string, unit *ir.Unit, made *[]string) *Program {
	return deps.With(path, func() *ir.Index { return new(ir.Index) }, func() *ir.Unit {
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
	c.Detach()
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
