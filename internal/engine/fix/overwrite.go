package fix

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Read is done with each part of a file once it has copied it. sendfile leaves the socket
// referring to the file's pages, so a write to them changes what the peer gets, even after the
// copy has returned. No test at run time can see that, and names do not tell which file is
// which. So sending a file is safe only in a program that overwrites no file at all.
// Appending, truncating to nothing and renaming leave the old pages alone.

// overwriting returns the risk of a kernel path for s, if it has that one.
func (p *planner) overwriting(s *stream.Sighting) []Risk {
	f, src := p.fileOf(s.At), s.Src.End()
	if f == nil {
		f = p.fileOf(s.Home)
	}
	if f == nil || s.Dst.End().Kind == stream.File || !mayBeFile(src) && (src.Kind != stream.Unknown || p.readsConn(s)) {
		return nil
	}
	for _, other := range p.linkedWith(f.pkg) {
		if pos := p.inPlaceWrite(other); pos.IsValid() {
			return []Risk{overwritten(p.where(pos))}
		}
	}
	return nil
}

// overwritingAt returns the risks of a change to a call or a loop, which reaches every copy that is made there.
func (p *planner) overwritingAt(at stream.Site) (all risks) {
	for _, s := range p.copiesAt(at) {
		all.add(p.overwriting(s)...)
	}
	return all
}

func mayBeFile(end *stream.Stream) bool {
	return end.Kind == stream.File || end.Kind == stream.Open && slices.Contains(end.Kinds, stream.File)
}

// readsConn reports whether the source of a copy is a connection by its static type.
func (p *planner) readsConn(s *stream.Sighting) bool {
	c, ok := p.cursorAt(s.At)
	if !ok {
		return false
	}
	if loop, ok := c.Node().(*ast.ForStmt); ok {
		read := p.onlyCall(loop.Body, "Read")
		return read != nil && hasMethod(p.Info.TypeOf(p.receiverOf(read)), "RemoteAddr")
	}
	call, _ := p.asCall(c.Node())
	return call != nil && len(call.Args) > 1 && hasMethod(p.Info.TypeOf(call.Args[1]), "RemoteAddr")
}

// linkedWith returns the packages in sight that may be in one program with p: those that import it, and all that they import.
func (x *program) linkedWith(p *pkg) []*pkg {
	if x.programs[p] != nil {
		return x.programs[p]
	}
	importers := map[*types.Package]bool{p.Package: true}
	var leads func(*types.Package) bool
	leads = func(from *types.Package) bool {
		if _, seen := importers[from]; !seen {
			importers[from] = x.pkgs[from.Path()] != nil && slices.ContainsFunc(from.Imports(), leads)
		}
		return importers[from]
	}
	linked := map[*pkg]bool{}
	var link func(*types.Package)
	link = func(to *types.Package) {
		if other := x.pkgs[to.Path()]; other != nil && !linked[other] {
			linked[other], x.programs[p] = true, append(x.programs[p], other)
			for _, imported := range to.Imports() {
				link(imported)
			}
		}
	}
	link(p.Package)
	for _, other := range x.sorted {
		if leads(other.Package) {
			link(other.Package)
		}
	}
	return x.programs[p]
}

// inPlaceWrite returns the first call in a package that may lead to overwriting a part of a file.
func (x *program) inPlaceWrite(p *pkg) token.Pos {
	if pos, ok := x.inPlace[p]; ok {
		return pos
	}
	x.inPlace[p] = token.NoPos
	for _, f := range p.files {
		if f == nil {
			continue
		}
		for c := range f.root.Preorder((*ast.CallExpr)(nil)) {
			if x.writesInPlace(c) {
				x.inPlace[p] = c.Node().Pos()
				return c.Node().Pos()
			}
		}
	}
	return token.NoPos
}

func (x *program) writesInPlace(c cursor) bool {
	call, fn := x.asCall(c.Node())
	if fn == nil || len(call.Args) == 0 {
		return false
	}
	last, receiver := call.Args[len(call.Args)-1], x.receiverOf(call)
	onFile := receiver != nil && (isStd(fn, "os", fn.Name()) || types.IsInterface(x.Info.TypeOf(receiver)))
	switch fn.Name() {
	case "OpenFile":
		return len(call.Args) >= 3 && x.opensInPlace(c, call.Args[len(call.Args)-2])
	case "WriteAt", "NewOffsetWriter", "Pwrite":
		return (onFile || receiver == nil) && !isInMethod(c, fn.Name())
	case "Mmap":
		return x.mentions(call, func(obj types.Object) bool { return obj.Name() == "PROT_WRITE" })
	case "Truncate":
		return isStd(fn, "os", "Truncate") && !x.isZero(last) && !isInMethod(c, fn.Name())
	case "Seek":
		staysOrEnds := x.isZero(call.Args[0]) && x.constant(last) != nil && !x.isZero(last)
		return onFile && !staysOrEnds && x.isWrittenAfter(c, receiver)
	}
	return false
}

// isInMethod reports whether c is in a function of some name. Such a one passes on a call, which is judged where it is made.
func isInMethod(c cursor, name string) bool {
	decl, ok := topOf(c).Node().(*ast.FuncDecl)
	return ok && decl.Name.Name == name
}

// opensInPlace reports whether some flags may open a file for writing, and keep what it holds.
func (x *program) opensInPlace(c cursor, flags ast.Expr) bool {
	if basic, ok := x.Info.TypeOf(flags).Underlying().(*types.Basic); !ok || basic.Info()&types.IsInteger == 0 {
		return false
	}
	// The values of the flags differ between systems, so they are told by their names.
	var has func(e ast.Node, names ...string) bool
	has = func(e ast.Node, names ...string) bool {
		return x.mentions(e, func(obj types.Object) bool {
			if def, ok := x.defs[obj]; ok && kindOf(def) == edge.ValueSpec_Names && x.constant(flags) != nil {
				return has(def.Parent().Node(), names...)
			}
			return slices.Contains(names, obj.Name())
		})
	}
	const accessMode = 3
	if value := x.constant(flags); value != nil {
		if bits, _ := constant.Int64Val(value); bits&accessMode == 0 {
			return false
		}
	}
	return !has(flags, "O_TRUNC", "O_APPEND", "O_EXCL") && (x.constant(flags) != nil || !isInMethod(c, "OpenFile"))
}

// isWrittenAfter reports whether the file that a call seeks in may be written later.
func (x *program) isWrittenAfter(seek cursor, file ast.Expr) bool {
	v, ok := x.object(file).(*types.Var)
	if !ok || !hasMethod(v.Type(), "Write") {
		return false
	}
	loop, inLoop := loopOf(seek)
	return slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		at := use.Node().Pos()
		isLater := x.localVar(file) == nil || at > seek.Node().Pos() || inLoop && at > loop.Node().Pos() && v.Pos() < loop.Node().Pos()
		return isLater && x.writesTo(whole(use))
	})
}

// writesTo reports whether c has its Write called, or is passed as a writer.
func (x *program) writesTo(c cursor) bool {
	if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok {
		return slices.Contains([]string{"Write", "WriteString", "ReadFrom"}, sel.Sel.Name)
	}
	as := x.takenAs(c)
	return kindOf(c) == edge.CallExpr_Args && as != nil && types.IsInterface(as) && hasMethod(as, "Write")
}
