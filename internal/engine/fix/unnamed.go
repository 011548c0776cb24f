package fix

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// nameStruct gives a name to the type of a literal such as struct{ io.ReadSeeker; io.Closer }{f, c}, so that it can opt in.
func (p *planner) nameStruct(side stream.Side, s *stream.Stream) (*remedy, *Refusal) {
	c, f, no := p.open(s.Made)
	if no != nil {
		return nil, no
	}
	lit := asLiteral(c.Node())
	if lit == nil {
		return nil, Unnamed.Of(s.Name)
	}
	// A struct with one field is there to hide the other methods.
	fields, ok := lit.Type.(*ast.StructType)
	_, path := promotion(p.Info.TypeOf(lit), side.Basic())
	isLocal := func(obj types.Object) bool { return obj.Pkg() != nil && !isGlobal(obj) && !isPkgName(obj) }
	if !ok || fields.Fields.NumFields() < 2 || len(path) == 0 || p.mentions(fields, isLocal) || f.hasComments(edit.Of(fields)) {
		return nil, Unnamed.Of(s.Name)
	}
	if c.Node() != lit && !p.goesToInterface(c) || !isStreamOn(side, path[0].Type()) || isStdType(path[0].Type(), "bufio", "Reader") {
		return nil, Unnamed.Of(s.Name)
	}
	after := f.After(edit.Of(topOf(c).Node()))
	naming := p.once("name", s.Made, func() (*remedy, *Refusal) {
		r := &remedy{name: p.mint(f.pkg, c, fields)}
		r.Title, r.Edits = "name the struct "+r.name, []edit.Edit{edit.Replace(fields, code(r.name))}
		var list []code
		for _, field := range fields.Fields.List {
			list = append(list, p.quote(field, nil))
		}
		return r, p.insert(r, f, after, edit.Expand("\n\ntype $1 struct {\n$2\n}", code(r.name), edit.Lines(list...)))
	})
	if naming.no != nil {
		return nil, naming.no
	}
	self := code(naming.name[:1])
	m := &method{side: side, after: after, self: self, receiver: code(naming.name), inner: self + "." + code(path[0].Name())}
	r := &remedy{needs: []*remedy{naming.remedy}}
	r.Title = "opt in " + naming.name + " by a " + side.OptIn() + " method"
	return r, cmp.Or(p.insert(r, f, after, p.optInCode(m)), p.optInBeneath(r, side, path[0].Type()))
}

func isPkgName(obj types.Object) bool {
	_, ok := obj.(*types.PkgName)
	return ok
}

// mint returns a new name for a struct type at c, such as readSeekerCloser.
func (x *program) mint(p *pkg, c cursor, fields *ast.StructType) string {
	base := ""
	for _, field := range fields.Fields.List {
		if len(field.Names) == 0 && len(base) < 20 {
			base += typeName(field.Type)
		}
	}
	if base == "" || base[0] < 'A' || base[0] > 'Z' {
		base = "Wrapped" + base
	}
	name := edit.Fresh(func(name string) bool {
		isImport := slices.ContainsFunc(p.files, func(f *file) bool { return f != nil && x.Info.Scopes[f.File.File].Lookup(name) != nil })
		return isImport || x.lookup(name, c.Node().Pos()) != nil || p.outsiders().declares[name] || p.minted[name]
	}, strings.ToLower(base[:1])+base[1:])
	p.minted[name] = true
	return name
}
