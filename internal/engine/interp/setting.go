package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A wrapper that paces only if it has a rate is most often put on only then:
//
//	if conf.KiBs != 0 { r = &paced{r, conf.KiBs << 10} }
//	...
//	func (p *paced) Read(b []byte) (int, error) { if p.rate > 0 { ... } }
//
// So a wrapper's test of a setting agrees with the one that its maker has made, in whichever
// form and unit. That takes settings not to be negative, which a strict run does not.

// scaled returns a op factor, if that is unknown but zero just where a is.
func (vs *Values) scaled(op ir.Operator, a, factor *Atom) *Atom {
	if op == ir.Multiply && a.IsConstant() {
		a, factor = factor, a
	}
	scales := op == ir.Multiply || op == ir.ShiftLeft
	keepsSign := scales && factor.IsConstant() && factor.N > 0
	hasIdentity := a.Kind == Unknown && !a.shared
	if !keepsSign || !hasIdentity || vs.Strict {
		return nil
	}
	return &Atom{unscaled: a}
}

// isSet returns where an earlier test has found a number to be positive, or not zero. It fails outside a wrapper's methods.
func (vs *Values) isSet(a *Atom) (set cond.Cond, tested bool) {
	for ; a != nil && vs.Watcher != nil && !vs.Strict; a = a.unscaled {
		if positive, ok := vs.answers[question{kind: isLess, of: vs.Zero, other: a}]; ok {
			set, tested = vs.Conds.Or(set, positive), true
		}
		if zero, ok := a.cases.find(vs.Zero); ok {
			set, tested = vs.Conds.Or(set, vs.Conds.Not(zero)), true
		}
	}
	return set, tested
}
