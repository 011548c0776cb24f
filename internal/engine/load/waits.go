package load

import (
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// AsksAboutWaits reports whether to call MayWait for fn. An import that is judged
// by its types is asked only about a function whose name suggests a wait.
func (s *Selection) AsksAboutWaits(fn *types.Func) bool {
	needsIndex := fn.Pkg() != s.Types && !s.Shapes.IsStd(fn.Pkg()) && !shape.IsAbstract(fn)
	return !needsIndex || s.Asks(fn.Pkg().Path()) || known.SoundsLikeWaiting(fn.Name())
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
