package interp

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A wrapper that must keep the optional methods of what it wraps has a type for each set of them, and picks from a table:
//
//	if _, ok := w.(io.ReaderFrom); ok { id += readerFrom }
//	return variants[id](&recorder{w})
//
// A run cannot follow the index, and the graph would put each variant over every writer that the table ever
// gets. So the variant with the most methods is run in place of all: it loses only what the writer beneath it does.

// fullestVariant returns that entry of such a table, or nil if the callee a is no such thing.
func (m *Machine) fullestVariant(a *Atom) Value {
	var fullest *graph.Label
	most, count := 0, 0
	for _, l := range m.Labels(a) {
		if l.Kind == graph.Top {
			continue
		}
		fn := ir.Lookup(m.Program, l.Ref)
		if l.Kind != graph.Func || fn == nil {
			return nil
		}
		if fullest != nil && fn.Unit().Path != fullest.Ref.Pkg { // one package writes the whole table
			return nil
		}
		t := onlyBoxes(fn)
		if t == nil {
			return nil
		}
		count++
		if len(t.Methods) > most {
			fullest, most = l, len(t.Methods)
		}
	}
	if count <= bound.Suppliers { // so few can each be run
		return nil
	}
	return m.Materialize(fullest)
}

// onlyBoxes returns the type of the stream that fn returns, if all that it does is put that together from its one argument.
func onlyBoxes(fn *ir.Func) (last *ir.Type) {
	if len(fn.Params) != 1 || fn.Free > 0 || len(fn.Blocks) != 1 {
		return nil
	}
	if fn.Unit().Types[fn.Params[0]].Class == ir.Interface { // a table of filters, any of which may be picked
		return nil
	}
	for in := range fn.Instrs() {
		switch in.Op {
		case ir.Box:
			last = fn.Unit().Types[in.Type]
		case ir.Alloc, ir.FieldOf, ir.Store, ir.Load, ir.Return:
		default:
			return nil
		}
	}
	if last == nil || !last.IsStream() {
		return nil
	}
	return last
}
