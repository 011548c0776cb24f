package load

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/shape"
)

// A scanner reads each declaration once, and notes what it names and calls.
type scanner struct {
	*Selection
	callees              map[*types.Func]traits
	index                int32
	current              *Decl
	loops, reads, writes bool
	detached             int // depth in go statements, whose waiting holds up nobody here
}

// traits are what calling a function says about the caller.
type traits struct{ streams, holds, built, leads, waits, reads, writes bool }

func (s *scanner) decl(i int32) {
	d := &s.Decls[i]
	s.index, s.current = i, d
	if d.Func != nil {
		sig := d.Func.Signature()
		s.note(sig)
		if sig.Recv() != nil && s.Shapes.Carries(sig.Recv().Type()) {
			d.holds = true
		}
		d.Detailed = shape.IsIO(d.Func) || sig.Recv() != nil && d.Func.Name() == "WriteHeader"
		generic := sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
		d.Built = s.Shapes.Carries(sig.Results()) || generic && s.Shapes.Carries(sig.Params())
	}
	s.loops, s.reads, s.writes = false, false, false
	ast.Walk(s, d.Node)
	d.Leads = d.Leads || s.loops && s.reads && s.writes
}

func (s *scanner) note(t types.Type) {
	if _, basic := t.(*types.Basic); basic || s.current.streams && s.current.holds {
		return
	}
	if s.Shapes.Carries(t) {
		s.current.holds = true
		s.current.streams = s.current.streams || s.Shapes.Streams(t)
	}
}

func (s *scanner) wait() { s.current.Waits = s.current.Waits || s.detached == 0 }

// Visit implements ast.Visitor.
func (s *scanner) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.Ident:
		switch obj := s.Info.Uses[n].(type) {
		case *types.Func:
			s.mention(obj.Origin())
		case *types.Var:
			s.note(obj.Type())
			if _, fn := obj.Type().Underlying().(*types.Signature); fn && s.Shapes.Carries(obj.Type()) {
				s.current.Built = true // it may call anything with what it holds
			}
		case *types.TypeName:
			s.note(obj.Type())
		}
		return nil
	case *ast.BasicLit, *ast.CommentGroup:
		return nil
	case *ast.AssignStmt:
		for _, lhs := range n.Lhs {
			if _, local := lhs.(*ast.Ident); !local && !s.current.Built {
				t := s.Info.TypeOf(lhs)
				s.current.Built = t != nil && s.Shapes.Carries(t)
			}
		}
	case *ast.ForStmt:
		s.loops = true
	case *ast.GoStmt:
		s.detached++
		ast.Walk(s, n.Call)
		s.detached--
		return nil
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			s.wait()
		}
	}
	return s
}

func (s *scanner) mention(fn *types.Func) {
	t, ok := s.callees[fn]
	if !ok {
		t = s.traitsOf(fn)
		s.callees[fn] = t
	}
	d := s.current
	d.streams = d.streams || t.streams
	d.holds = d.holds || t.holds
	d.Built = d.Built || t.built
	d.Leads = d.Leads || t.leads
	s.reads, s.writes = s.reads || t.reads, s.writes || t.writes
	if t.waits {
		s.wait()
	}
	if callee, own := s.byFunc[fn]; own {
		if c := (call{s.index, callee}); len(s.calls) == 0 || s.calls[len(s.calls)-1] != c {
			s.calls = append(s.calls, c)
		}
	}
}

func (s *scanner) traitsOf(fn *types.Func) traits {
	sig := fn.Signature()
	t := traits{holds: s.Shapes.Carries(sig)}
	t.streams = t.holds && s.Shapes.Streams(sig)
	t.built = t.holds && shape.IsAbstract(fn)
	if name := fn.Name(); shape.IsIO(fn) && s.Shapes.Streams(sig.Recv().Type()) {
		t.leads, t.reads, t.writes = name == "ReadFrom" || name == "WriteTo", name == "Read", name == "Write"
	}
	if fn.Pkg() == nil || fn.Pkg() == s.Types && !shape.IsAbstract(fn) {
		return t
	}
	ref := shape.RefOf(fn)
	t.waits = s.MayWait(fn, ref)
	if model, ok := known.Lookup(ref.Pkg, ref.Name); ok && model.Model.Copies() {
		// Nearly every client of an API sends a request. It takes a stream to make that a copy.
		t.leads = model.Model != known.Send
		t.built = true
	} else if index := s.Deps.Index(ref.Pkg); index != nil {
		t.leads = t.leads || ir.Has(index.Leads, ref.Name)
		t.built = t.built || sig.Recv() != nil && s.Shapes.Carries(sig.Recv().Type()) && ir.Has(index.Built, ref.Name)
	}
	return t
}

// MayWait reports whether calling fn, whose name is ref, may sleep, block or check a context.
func (s *Selection) MayWait(fn *types.Func, ref ir.Ref) bool {
	if d := s.Decl(fn); d != nil {
		return d.Waits
	}
	if s.Shapes.IsStd(fn.Pkg()) || shape.IsAbstract(fn) {
		return known.Waits(ref.Pkg, ref.Name)
	}
	index := s.Deps.Index(ref.Pkg)
	return index != nil && ir.Has(index.Waits, ref.Name)
}
