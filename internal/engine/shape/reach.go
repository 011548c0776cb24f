package shape

import "go/types"

// A reach remembers, for each type, whether something can be reached from it.
//
// Types refer to each other in cycles. A type that is met while it is being
// judged counts as "no", which is right for the one that was asked about, but
// not for those on the way. So their "no" is kept only if that is the final answer.
type reach struct {
	answers map[types.Type]bool
	pending []types.Type // judged "no", or being judged, since the first question
}

// ask returns the answer for t, which judge works out if it is not known.
func (r *reach) ask(t types.Type, judge func() bool) bool {
	if answer, ok := r.answers[t]; ok {
		return answer
	}
	if r.answers == nil {
		r.answers = map[types.Type]bool{}
	}
	start := len(r.pending)
	r.answers[t], r.pending = false, append(r.pending, t)
	if judge() {
		for _, unsure := range r.pending[start:] {
			delete(r.answers, unsure)
		}
		r.answers[t], r.pending = true, r.pending[:start]
		return true
	}
	if start == 0 {
		r.pending = r.pending[:0]
	}
	return false
}
