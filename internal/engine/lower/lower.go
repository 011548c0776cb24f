// Package lower turns the SSA of a package into its summary. Each function is
// translated instruction by instruction, and then pruned to what can affect a copy. Of
//
//	start := time.Now()
//	if verbose { log.Print("sending") }
//	io.Copy(&meter{w: conn}, f)
//	log.Print(time.Since(start))
//
// what is left is an Alloc, a store to its field, a Box for each operand and the
// Call. So code that has no part in a copy costs the later stages nothing.
//
// A function goes through four steps:
//
//  1. Its blocks are put in order (layout.go).
//  2. Each instruction becomes drafts (values.go, calls.go). A draft says when it is needed.
//     A use of a value that no draft records is marked as an escape (escape.go).
//  3. The drafts and branches that nothing needs are dropped (prune.go).
//  4. What is left is renumbered, and entered in the unit's tables (finish.go).
package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/decl"
	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// Package returns the summary of the selected functions, or nil if it would be empty.
func Package(sel *load.Selection) (*ir.Unit, []*load.Fault) {
	funcs, faults := sel.Build()
	u := newUnit(sel)
	u.Ignores = load.Ignores(sel.Fset, sel.Files, sel.Directives)
	if len(funcs) == 0 && !slices.ContainsFunc(u.Ignores, func(i ir.Ignore) bool { return len(i.Types) > 0 }) {
		return nil, faults
	}
	u.NamesHTTPS = sel.OnlyHTTPS()
	for _, file := range sel.Files {
		u.Sizes = append(u.Sizes, int32(file.FileEnd-file.FileStart))
	}
	f := &function{
		unit:      u,
		regs:      map[ssa.Value]ir.Reg{},
		bytes:     map[ssa.Value]bool{},
		constRegs: map[ir.Const]ir.Reg{},
		pumps:     map[ssa.Instruction]*pump{},
	}
	for _, fn := range funcs {
		u.spans.enter(sel, fn.Decl)
		f.decl = "init" // of the package's variables
		if fn.Decl != nil {
			f.decl = decl.Name(fn.Decl.Node.(*ast.FuncDecl))
		}
		if fault := load.Guard(fn.SSA.Pos(), func() { f.lowerAll(fn.SSA, fn.Decl != nil && fn.Decl.Detailed) }); fault != nil {
			faults = append(faults, fault)
		}
	}
	u.Link()
	return u.Unit, faults
}

// A function is the state of lowering one function. It is reused, to spare allocations.
type function struct {
	*unit
	ssa      *ssa.Function
	decl     string // see [ir.Func] for these three
	detailed bool
	exported bool

	regs      map[ssa.Value]ir.Reg
	next      ir.Reg      // the first that is free
	traced    []bool      // by register
	escapes   []ir.Escape // by register
	phis      []*ssa.Phi  // that are followed
	consts    []constant
	constRegs map[ir.Const]ir.Reg // their operands in the finished function
	bytes     map[ssa.Value]bool  // the values that may be a caller's byte slice, or its variable
	drafts    []draft
	args      []ir.Reg // backs the drafts' operands
	layout    layout
	pumps     map[ssa.Instruction]*pump
	block     int32     // that is being translated,
	pos       token.Pos // and the latest position in it
}

// A draft is an instruction that may yet be pruned. Its type, field and span
// are entered in the unit's tables only if it stays.
type draft struct {
	ir.Instr
	keep  keep
	base  ir.Reg // for ifUsed
	block int32
	from  ssa.Value // what it computes, if anything
	typ   types.Type
	pos   token.Pos
}

// A keep says when a draft stays.
type keep uint8

const (
	ifNeeded keep = iota // its result is needed
	ifUsed               // the variable that it changes is needed
	always
)

// lowerAll adds the summaries of fn and of the literals in it.
func (f *function) lowerAll(fn *ssa.Function, detailed bool) {
	f.lower(fn, detailed)
	for _, literal := range fn.AnonFuncs {
		f.lowerAll(literal, detailed)
	}
}

func (f *function) lower(fn *ssa.Function, detailed bool) {
	clear(f.regs)
	clear(f.bytes)
	clear(f.constRegs)
	f.ssa, f.detailed, f.next = fn, detailed, 1
	f.consts, f.drafts, f.args, f.traced = f.consts[:0], f.drafts[:0], f.args[:0], append(f.traced[:0], false)
	f.escapes, f.phis = append(f.escapes[:0], ir.Private), f.phis[:0]

	out := f.header()
	f.exported = out.Exported
	for _, p := range fn.Params {
		f.define(p, 1)
	}
	for _, v := range fn.FreeVars {
		f.define(v, 1)
	}
	f.layout.arrange(fn)
	f.traceBytes()
	f.findPumps()
	for _, b := range f.layout.order { // each φ gets its register first, since an edge may set it before its block is reached
		for _, instr := range b.Instrs {
			if phi, ok := instr.(*ssa.Phi); ok && f.follows(phi) {
				f.define(phi, 1)
				f.phis = append(f.phis, phi)
			}
		}
	}
	for i, b := range f.layout.order {
		f.block = int32(i)
		for _, instr := range b.Instrs {
			if instr.Pos().IsValid() {
				f.pos = instr.Pos()
			}
			first := len(f.drafts)
			f.translate(instr)
			f.noteEscapes(instr, first)
		}
	}
	f.finish(out)
	f.Funcs = append(f.Funcs, out)
}

// header returns the summary of the function, without its code.
func (f *function) header() *ir.Func {
	fn, sig := f.ssa, f.ssa.Signature
	_, isLoopBody := fn.Syntax().(*ast.RangeStmt)
	isOfStream := sig.Recv() != nil && f.Shapes.Streams(sig.Recv().Type())
	out := &ir.Func{
		Name:     f.refOf(fn).Name,
		Decl:     f.decl,
		Span:     f.spans.add(f.unit, fn.Pos(), fn.Pos()),
		Free:     int32(len(fn.FreeVars)),
		Results:  int32(sig.Results().Len()),
		Literal:  fn.Parent() != nil,
		LoopBody: isLoopBody,
		Handler:  f.isHandler(sig),
		Detailed: f.detailed,
		Recovers: f.recovers(),
		Plain:    !f.Shapes.Carries(sig),
		Streams:  f.Shapes.Streams(sig) || f.Shapes.Carries(sig.Results()) || isOfStream,
	}
	for _, p := range fn.Params {
		out.Params = append(out.Params, f.carrying(p.Type()))
	}
	if obj, ok := fn.Object().(*types.Func); ok {
		isOfExportedType := sig.Recv() == nil || shape.Named(sig.Recv().Type()).Obj().Exported()
		out.Exported = obj.Exported() && f.Selection.Types.Name() != "main" && isOfExportedType
		out.Transfer = (obj.Name() == "ReadFrom" || obj.Name() == "WriteTo") && shape.IsIO(obj)
		if out.Transfer {
			out.Params[0] = f.typeIndex(sig.Recv().Type(), true)
		}
		out.Construct = len(fn.Blocks) == 1 && sig.Recv() == nil && takes(sig, f.Shapes.Streams)
	}
	for _, p := range f.Directives {
		if _, isFunc := p.Node.(*ast.FuncDecl); isFunc && p.Kind == directive.Require && p.Node == fn.Syntax() {
			out.Require = f.spans.add(f.unit, p.Pos, p.End)
		}
	}
	return out
}

// isHandler reports whether sig takes just a ResponseWriter and a request, or just the context of a router.
func (f *function) isHandler(sig *types.Signature) bool {
	isWriter := func(t types.Type) bool { return shape.Is(t, known.ResponseWriter.Decl) }
	isRequest := func(t types.Type) bool { return shape.Is(t, known.RequestType) }
	switch sig.Params().Len() {
	case 1:
		return takes(sig, f.Shapes.IsContext)
	case 2:
		return takes(sig, isWriter) && takes(sig, isRequest)
	}
	return false
}

// takes reports whether the type of some parameter of sig matches.
func takes(sig *types.Signature, match func(types.Type) bool) bool {
	for p := range sig.Params().Variables() {
		if match(p.Type()) {
			return true
		}
	}
	return false
}

// refOf names a function. A literal is named after the function around it.
func (f *function) refOf(fn *ssa.Function) ir.Ref {
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	if parent := fn.Parent(); parent != nil {
		ref := f.refOf(parent)
		ref.Name += fn.Name()[strings.LastIndexByte(fn.Name(), '$'):]
		return ref
	}
	obj, ok := fn.Object().(*types.Func)
	if !ok || obj.Name() == "init" && obj.Signature().Recv() == nil { // SSA numbers these: init#1
		return ir.Ref{Pkg: f.Path, Name: fn.Name()}
	}
	return f.callee(obj).ref
}

// follows reports whether the analysis has any use for a value.
func (f *function) follows(v ssa.Value) bool {
	t := v.Type()
	if shape.IsError(t) {
		return false
	}
	if shape.IsBytes(t) {
		return f.bytes[v]
	}
	basic, ok := t.Underlying().(*types.Basic)
	return !ok || basic.Info()&(types.IsBoolean|types.IsInteger|types.IsString) != 0
}

// define gives v the next n registers.
func (f *function) define(v ssa.Value, n int) ir.Reg {
	r := f.next
	f.next += ir.Reg(n)
	f.escapes = append(f.escapes, make([]ir.Escape, n)...)
	if v == nil { // an address or a box
		f.traced = append(f.traced, true)
		return r
	}
	f.regs[v] = r
	tuple, _ := v.Type().(*types.Tuple)
	for i := range n {
		t := v.Type()
		if tuple != nil {
			t = tuple.At(min(i, tuple.Len()-1)).Type()
			if _, next := v.(*ssa.Next); next {
				t = tuple.At(2).Type()
			}
		}
		f.traced = append(f.traced, (i == 0 || tuple != nil) && f.Shapes.Traced(t))
	}
	return r
}

// emit adds a draft. The pointer is good until the next call.
func (f *function) emit(op ir.Op, k keep, args ...ir.Reg) *draft {
	start := len(f.args)
	f.args = append(f.args, args...)
	f.drafts = append(f.drafts, draft{
		Instr: ir.Instr{Op: op, Args: slices.Clip(f.args[start:])},
		keep:  k, block: f.block, pos: f.pos,
	})
	return &f.drafts[len(f.drafts)-1]
}

// compute adds a draft with one result, which is v unless that is nil.
func (f *function) compute(v ssa.Value, op ir.Op, args ...ir.Reg) *draft {
	d := f.emit(op, ifNeeded, args...)
	d.Dst, d.from = f.define(v, 1), v
	return d
}
