package lower_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/stream"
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

// greatestUse returns the most that the instructions of one kind ask, in a function of some declarations.
func greatestUse(t *testing.T, decls, name string, op ir.Op) (use stream.Use) {
	t.Helper()
	_, unit := lowertest.Unit(t, decls)
	for in := range unit.Func(name).Instrs() {
		if in.Op == op {
			use = max(use, stream.Use(in.N))
		}
	}
	return use
}

func TestALoopAndAReadHaveTheSameDemands(t *testing.T) {
	const shared = `var (tokens chan struct{}; counts chan int; limit time.Duration);`
	for statement, want := range map[string]stream.Use{
		`counts <- n`: stream.Counts,
		`select { case tokens <- struct{}{}: default: }`:          stream.Counts,
		`select { case <-tokens: default: }`:                      stream.Renews,
		`select { case <-counts: default: }`:                      stream.Controls,
		`select { case tokens <- struct{}{}: case counts <- n: }`: stream.Controls,
		`tokens <- struct{}{}`:                                    stream.Controls,
		`<-tokens`:                                                stream.Controls,
		`time.Sleep(limit)`:                                       stream.Controls,
	} {
		loop := greatestUse(t, shared+`func send(w io.Writer, r io.Reader, buf []byte) {
			for { n, err := r.Read(buf); if err != nil { return }; w.Write(buf[:n]); `+statement+` } }`, "send", ir.Pump)
		read := greatestUse(t, shared+`type T struct{ r io.Reader }
			func (c T) Read(p []byte) (int, error) { n, err := c.r.Read(p); `+statement+`; return n, err }`, "T.Read", ir.Wait)
		assert.Equal(t, want, loop, statement)
		assert.Equal(t, want, max(read, stream.Counts), statement)
	}
}
