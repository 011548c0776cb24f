package lower_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
)

// operations returns those that are left of a function with a given body.
func operations(t *testing.T, body string) (ops []ir.Op) {
	t.Helper()
	_, unit := lowertest.Unit(t, `type meter struct{ io.Writer }
		func send(conn io.Writer, f *os.File, verbose bool) { `+body+` }`)
	for in := range unit.Func("send").Instrs() {
		ops = append(ops, in.Op)
	}
	return ops
}

func TestOnlyWhatAffectsACopyIsKept(t *testing.T) {
	const copying = "io.Copy(&meter{conn}, f)"
	want := []ir.Op{ir.Alloc, ir.FieldOf, ir.Store, ir.Box, ir.Box, ir.Call, ir.Return}
	for _, body := range []string{
		copying,
		`start := time.Now(); if verbose { println("sending") }; ` + copying + `; println(time.Since(start))`,
		`sum := 0; for _, arg := range os.Args { sum += len(arg) }; ` + copying + `; println(sum)`,
	} {
		assert.Equal(t, want, operations(t, body), body)
	}
}

func TestLoopsThatCopy(t *testing.T) {
	const read = "buf := make([]byte, 1<<15); for { n, err := f.Read(buf); if err != nil { return }; "
	for body, want := range map[string]bool{
		read + "conn.Write(buf[:n]) }":         true,
		read + "conn.Write([]byte{byte(n)}) }": false,
		read + "conn.Write(buf[:n]); return }": false,
	} {
		assert.Equal(t, want, slices.Contains(operations(t, body), ir.Pump), body)
	}
}
