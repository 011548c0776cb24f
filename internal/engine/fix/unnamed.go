package fix

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// optInStruct makes a literal such as struct{ io.ReadSeeker; io.Closer }{f, c} opt in. Its type gets a name, so that it can have a method.
func (p *planner) optInStruct(side stream.Side, s *stream.Stream) decision {
	return p.once(task{change: addOptIn, at: s.Made, side: side}, func() (*remedy, *Refusal) {
		c, f, no := p.open(s.Made)
		if no != nil {
			return nil, no
		}
		lit := syntax.AsLiteral(c.Node())
		if lit == nil || !p.canName(c, lit, f) {
			return nil, Unnamed.Of(s.Name)
		}
		_, path := syntax.Promotion(p.Info.TypeOf(lit), side.Basic())
		if len(path) == 0 || !syntax.IsStreamOn(side, path[0].Type()) || syntax.IsType(path[0].Type(), "bufio", "Reader") {
			return nil, Unnamed.Of(s.Name)
		}
		naming := p.nameStruct(s.Made)
		if naming.no != nil {
			return nil, naming.no
		}
		m := &method{side: side, file: f, after: f.After(syntax.SpanOf(syntax.TopOf(c).Node()))}
		m.self, m.receiver = code(naming.name[:1]), code(naming.name)
		m.Inner = m.self + "." + code(path[0].Name())
		r := newRemedy("opt in " + naming.name + " by a " + side.OptIn() + " method")
		r.needs = []*remedy{naming.remedy}
		return r, cmp.Or(p.insert(r, f, m.after, m.optIn()), p.optInBeneath(r, side, path[0].Type()))
	})
}

// canName reports whether the type of a literal can move to the top level. c is the literal, or its address.
func (p *planner) canName(c cursor, lit *ast.CompositeLit, f *file) bool {
	// A struct with one field is there to hide the other methods.
	fields, ok := lit.Type.(*ast.StructType)
	if !ok || fields.Fields.NumFields() < 2 || f.HasComments(syntax.SpanOf(fields)) {
		return false
	}
	isLocal := func(obj types.Object) bool {
		_, isImport := obj.(*types.PkgName)
		return obj.Pkg() != nil && !syntax.IsGlobal(obj) && !isImport
	}
	// A named struct can be assigned to the unnamed one, but a pointer to it cannot.
	as := p.TakenAs(c)
	isAssignable := c.Node() == lit || as != nil && types.IsInterface(as)
	return isAssignable && !p.Mentions(fields, isLocal)
}

// nameStruct declares the type of the literal at a site, after the declaration that holds it.
func (p *planner) nameStruct(made stream.Site) decision {
	return p.editAt(nameStruct, made, func(c cursor, f *file) (*remedy, *Refusal) {
		fields := syntax.AsLiteral(c.Node()).Type.(*ast.StructType)
		var list []code
		for _, field := range fields.Fields.List {
			list = append(list, f.Quote(field))
		}
		name := p.mint(f.pkg, fields)
		decl := edit.Expand("\n\ntype $1 struct {\n$2\n}", code(name), edit.Lines(list...))
		after := f.After(syntax.SpanOf(syntax.TopOf(c).Node()))
		r := newRemedy("name the struct "+name, edit.Replace(fields, code(name)), edit.Insert(after, decl))
		r.name = name
		return r, nil
	})
}

// mint returns a new name for a struct type, from its embedded fields, such as readSeekerCloser.
func (x *program) mint(p *pkg, fields *ast.StructType) string {
	const longEnough = 20
	base := ""
	for _, field := range fields.Fields.List {
		if len(field.Names) == 0 && len(base) < longEnough {
			base += typeName(field.Type)
		}
	}
	if base == "" || base[0] < 'A' || base[0] > 'Z' { // its first byte is to be lowered, and to name the receiver
		base = "Wrapped" + base
	}
	isTaken := func(name string) bool {
		isImport := slices.ContainsFunc(p.sources(), func(f *file) bool { return x.Info.Scopes[f.File.File].Lookup(name) != nil })
		isDeclared := x.Lookup(name, fields.Pos()) != nil || p.outsiders().declares[name]
		return isImport || isDeclared || p.minted[name]
	}
	name := edit.Fresh(isTaken, strings.ToLower(base[:1])+base[1:])
	p.minted[name] = true
	return name
}
