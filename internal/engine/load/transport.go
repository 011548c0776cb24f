package load

import (
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// An http.Client is no stream, so one that a run has not made is unknown. It still sends on
// bare HTTP/1 connections if no package in sight sets up a transport that may do otherwise.

// noteTransports notes what a node, without its children, does to transports.
func (s *Selection) noteTransports(n ast.Node) {
	switch n := n.(type) {
	case *ast.KeyValueExpr:
		s.noteSetting(n.Key, n.Value)
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			if selector, ok := lhs.(*ast.SelectorExpr); ok {
				s.noteSetting(selector.Sel, n.Rhs[min(i, len(n.Rhs)-1)])
			}
		}
	case *ast.SelectorExpr:
		if name := n.Sel.Name; (name == "DefaultTransport" || name == "DefaultClient") && s.isOfHTTP(n.Sel) {
			s.transports.NamesDefault = true
		}
		if n.Sel.Name == "RegisterProtocol" && shape.Is(s.Info.TypeOf(n.X), known.TransportType) {
			s.transports.Custom = true
		}
	}
}

func (s *Selection) noteSetting(key, value ast.Expr) {
	id, ok := key.(*ast.Ident)
	if !ok {
		return
	}
	isPlain := false
	switch id.Name {
	case "Transport", "DefaultTransport":
		isPlain = shape.Is(s.Info.TypeOf(value), known.TransportType)
	case "Dial", "DialContext":
		method, ok := ast.Unparen(value).(*ast.SelectorExpr)
		isPlain = ok && shape.Is(s.Info.TypeOf(method.X), known.DialerType)
	case "Protocols":
		s.transports.Protocols = s.transports.Protocols || s.isOfHTTP(id)
	default:
		return
	}
	s.transports.Custom = s.transports.Custom || !isPlain && s.isOfHTTP(id)
}

func (s *Selection) isOfHTTP(id *ast.Ident) bool {
	v, ok := s.Info.Uses[id].(*types.Var)
	return ok && v.Pkg() != nil && v.Pkg().Path() == known.TransportType.Pkg
}
