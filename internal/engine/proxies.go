package engine

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/zcvet/zcvet/internal/engine/load"
)

// proxies returns a copy for each place that makes an httputil.ReverseProxy. Its
// verdict depends on no end, so it needs no analysis, and there is nothing to report.
func (s *source) proxies() (all []Copy) {
	const httputil = "net/http/httputil"
	if !slices.ContainsFunc(s.pass.Pkg.Imports(), func(p *types.Package) bool { return p.Path() == httputil }) {
		return nil
	}
	isProxy := func(t types.Type) bool {
		if p, ok := t.(*types.Pointer); ok {
			t = p.Elem()
		}
		return t != nil && types.Unalias(t).String() == httputil+".ReverseProxy"
	}
	isConstructor := func(callee types.Object) bool { // new, or one of the package's
		return callee != nil && (callee.Pkg() == nil || callee.Pkg().Path() == httputil)
	}
	for _, file := range s.pass.Files {
		if load.IsTest(s.pass.Fset, file) {
			continue
		}
		for n := range ast.Preorder(file) {
			makes := false
			switch n := n.(type) {
			case *ast.CompositeLit:
				makes = isProxy(s.pass.TypesInfo.TypeOf(n))
			case *ast.CallExpr:
				makes = isConstructor(typeutil.Callee(s.pass.TypesInfo, n)) && isProxy(s.pass.TypesInfo.TypeOf(n))
			}
			if makes {
				all = append(all, s.proxyCopy(n))
			}
		}
	}
	return all
}

func (s *source) proxyCopy(made ast.Node) Copy {
	const call = "httputil.ReverseProxy"
	return Copy{Pos: made.Pos(), End: made.End(), Call: call, Verdict: UserSpace, Cases: []Case{{
		Source:      []Part{{Description: "the body of the upstream's reply, which never exposes its connection", Role: RoleMemory}},
		Destination: []Part{{Description: "the http.ResponseWriter", Role: RoleHTTP}},
		Steps:       []string{"ReverseProxy moves the bytes with a loop of its own, and looks for no WriteTo or ReadFrom method."},
		Verdict:     UserSpace,
		Reason:      "it has no kernel path for a reply, so a wrapper costs none; a BufferPool spares it a buffer for each",
		Call:        call, At: position(s.site(made.Pos(), made.End())), Package: s.path(),
	}}}
}
