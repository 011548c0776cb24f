package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// Read is done with each part of a file once it has copied it. sendfile leaves the socket
// referring to the file's pages, so a write to them changes what the peer gets, even after the
// copy has returned. No test at run time can see that, and names do not tell which file is
// which. So sending a file is safe only in a program that overwrites no file at all.
// Appending, truncating to nothing and renaming leave the old pages alone.

// overwriting returns the risk of a kernel path for s, if it has that one.
func (p *planner) overwriting(s *stream.Sighting) []Risk {
	f := p.fileOf(s.At)
	if f == nil {
		f = p.fileOf(s.Home)
	}
	if f == nil || !p.maySendFile(s) {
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

// maySendFile reports whether a copy may be from a file to a socket.
func (p *planner) maySendFile(s *stream.Sighting) bool {
	switch src := s.Src.End(); {
	case s.Dst.End().Kind == stream.File:
		return false
	case src.Kind == stream.Unknown:
		return !syntax.HasMethod(p.sourceType(s.At), "RemoteAddr") // it is a connection by its static type
	default:
		return mayBeFile(src)
	}
}

func mayBeFile(end *stream.Stream) bool {
	return end.Kind == stream.File || end.Kind == stream.Open && slices.Contains(end.Kinds, stream.File)
}

// sourceType returns the static type of what a loop, or a call such as io.Copy, reads from. It may be nil.
func (x *program) sourceType(at stream.Site) types.Type {
	c, ok := x.cursorAt(at)
	if !ok {
		return nil
	}
	if loop, ok := c.Node().(*ast.ForStmt); ok {
		if reads := x.MethodCalls(loop.Body, "Read"); len(reads) == 1 {
			return x.Info.TypeOf(x.Receiver(reads[0]))
		}
	}
	if call, _ := x.AsCall(c.Node()); call != nil && len(call.Args) > 1 {
		return x.Info.TypeOf(call.Args[1])
	}
	return nil
}

// linkedWith returns the packages in sight that may be in one program with p: those that import it, and all that they import.
func (x *program) linkedWith(p *pkg) []*pkg {
	if p.linked != nil {
		return p.linked
	}
	importers := map[*types.Package]bool{p.Package: true}
	var leadsToIt func(*types.Package) bool
	leadsToIt = func(from *types.Package) bool {
		if _, seen := importers[from]; !seen {
			importers[from] = x.pkgs[from.Path()] != nil && slices.ContainsFunc(from.Imports(), leadsToIt)
		}
		return importers[from]
	}
	isLinked := map[*pkg]bool{}
	var link func(*types.Package)
	link = func(to *types.Package) {
		if other := x.pkgs[to.Path()]; other != nil && !isLinked[other] {
			isLinked[other], p.linked = true, append(p.linked, other)
			for _, imported := range to.Imports() {
				link(imported)
			}
		}
	}
	link(p.Package) // first, so that the risk names a place near the copy
	for _, other := range x.sorted {
		if leadsToIt(other.Package) {
			link(other.Package)
		}
	}
	return p.linked
}

// inPlaceWrite returns the first call in a package that may lead to overwriting a part of a file, if there is one.
func (x *program) inPlaceWrite(p *pkg) token.Pos {
	if p.overwrite != nil {
		return *p.overwrite
	}
	p.overwrite = new(token.Pos)
	for _, f := range p.sources() {
		for call := range syntax.All[*ast.CallExpr](f.File.File) {
			if x.writesInPlace(call) {
				*p.overwrite = call.Pos()
				return call.Pos()
			}
		}
	}
	return token.NoPos
}

// writesInPlace goes by the bare name of what is called, since a file may come through the interfaces of any file system.
func (x *program) writesInPlace(call *ast.CallExpr) bool {
	_, fn := x.AsCall(call)
	if fn == nil || len(call.Args) == 0 {
		return false
	}
	last, receiver := call.Args[len(call.Args)-1], x.Receiver(call)
	onFile := receiver != nil && (syntax.IsFrom(fn, "os") || types.IsInterface(x.Info.TypeOf(receiver)))
	switch fn.Name() {
	case "OpenFile":
		return len(call.Args) >= 3 && x.opensInPlace(call, call.Args[len(call.Args)-2])
	case "WriteAt", "NewOffsetWriter", "Pwrite":
		return (onFile || receiver == nil) && !x.passesOn(call, fn.Name())
	case "Mmap":
		return x.Mentions(call, func(obj types.Object) bool { return obj.Name() == "PROT_WRITE" })
	case "Truncate": // which clears the rest of the last page
		return syntax.IsFrom(fn, "os") && !x.IsZero(last) && !x.passesOn(call, fn.Name())
	case "Seek":
		staysOrEnds := x.IsZero(call.Args[0]) && x.Constant(last) != nil && !x.IsZero(last) // io.SeekCurrent, io.SeekEnd
		return onFile && !staysOrEnds && x.isWrittenAfter(call, receiver)
	}
	return false
}

// passesOn reports whether a call is in a function of the same name, as in a wrapper of a file. That one's calls are judged instead.
func (x *program) passesOn(call *ast.CallExpr, name string) bool {
	decl, ok := syntax.TopOf(x.At(call)).Node().(*ast.FuncDecl)
	return ok && decl.Name.Name == name
}

// opensInPlace reports whether the flags of a call may open a file for writing, and keep what it holds.
func (x *program) opensInPlace(call *ast.CallExpr, flags ast.Expr) bool {
	if !syntax.IsBasic(x.Info.TypeOf(flags), types.IsInteger) {
		return false
	}
	bits, isConstant := x.Int(flags)
	switch {
	case isConstant && bits&known.AccessMode == 0:
		return false
	case !isConstant && x.passesOn(call, "OpenFile"):
		return false
	}
	// The values of the other flags differ between systems, so they are told by their names.
	var sparesOldPages func(obj types.Object) bool
	sparesOldPages = func(obj types.Object) bool {
		if def, ok := x.Def(obj); ok && isConstant && def.ParentEdgeKind() == edge.ValueSpec_Names {
			return x.Mentions(def.Parent().Node(), sparesOldPages) // const fresh = os.O_WRONLY | os.O_TRUNC
		}
		return slices.Contains([]string{"O_TRUNC", "O_APPEND", "O_EXCL"}, obj.Name())
	}
	return !x.Mentions(flags, sparesOldPages)
}

// isWrittenAfter reports whether the file that a call seeks in may be written later.
func (x *program) isWrittenAfter(seek *ast.CallExpr, file ast.Expr) bool {
	v, ok := x.Object(file).(*types.Var)
	if !ok || !syntax.HasMethod(v.Type(), "Write") {
		return false
	}
	// What comes before the call can run after it too: in a loop that keeps the file, or anywhere if that is in a field.
	from := seek.Pos()
	if loop, ok := syntax.LoopOf(x.At(seek)); ok && v.Pos() < loop.Node().Pos() {
		from = loop.Node().Pos()
	}
	if !syntax.IsLocal(v) {
		from = token.NoPos
	}
	return slices.ContainsFunc(x.Uses(v), func(use cursor) bool { return use.Node().Pos() > from && x.writesTo(syntax.Whole(use)) })
}

// writesTo reports whether c has its Write called, or is passed as a writer.
func (x *program) writesTo(c cursor) bool {
	if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok {
		return slices.Contains([]string{"Write", "WriteString", "ReadFrom"}, sel.Sel.Name)
	}
	as := x.TakenAs(c)
	return c.ParentEdgeKind() == edge.CallExpr_Args && syntax.HasMethod(as, "Write") && types.IsInterface(as)
}
