package stream

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATableKeepsWhatIsSharedShared(t *testing.T) {
	file, hole := &Stream{Kind: File, Name: "*os.File"}, &Stream{Kind: Arg}
	layer := &Layer{TypeName: "counter", Transfer: &Method{Branches: []Branch{{
		When: []Test{{Hole: hole, Method: "ReadFrom", Holds: true}},
		Copy: Copy{Dst: hole, Src: &Stream{Kind: Wrapped}},
	}}}}
	once := &Stream{Kind: Wrapper, Layer: layer, Inner: file}
	twice := &Stream{Kind: Wrapper, Layer: layer, Inner: once, Height: 1}

	var table, decoded Table
	outer, inner, none := table.Add(twice), table.Add(once), table.Add(nil)
	var buf bytes.Buffer
	require.NoError(t, gob.NewEncoder(&buf).Encode(&table))
	require.NoError(t, gob.NewDecoder(&buf).Decode(&decoded))
	decoded.Link()

	got := decoded.At(outer)
	assert.Equal(t, twice, got)
	assert.Same(t, decoded.At(inner), got.Inner)
	assert.Same(t, got.Layer, got.Inner.Layer)
	assert.Nil(t, decoded.At(none))
	assert.Same(t, hole, layer.Transfer.Branches[0].When[0].Hole, "the original is as it was")
}
