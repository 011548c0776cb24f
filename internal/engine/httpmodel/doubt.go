package httpmodel

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
)

// A doubt is the paths on which something may have happened. It is a list of conditions, since in a large
// handler their union would be too costly to work with, and a plainer one would cast doubt on every path.
type doubt []cond.Cond

// with returns d and some more paths. It leaves d as it is, since routes share the state before them.
func (d doubt) with(t *cond.Table, paths cond.Cond) doubt {
	if paths == cond.Never {
		return d
	}
	if len(d) == 0 {
		return doubt{paths}
	}
	others, both := slices.Clip(d[:len(d)-1]), t.Or(d[len(d)-1], paths)
	switch {
	case !t.IsTangled(both):
		return append(others, both)
	case len(d) == bound.Doubts:
		return append(others, t.Hull(both))
	}
	return append(slices.Clip(d), paths)
}

// among returns those of paths that are in doubt.
func (d doubt) among(t *cond.Table, paths cond.Cond) cond.Cond {
	sum := cond.Never
	for _, c := range d {
		if t.Meet(c, paths) {
			sum = t.Or(sum, t.And(c, paths))
		}
	}
	return sum
}

// meets reports whether one of paths is in doubt.
func (d doubt) meets(t *cond.Table, paths cond.Cond) bool {
	return slices.ContainsFunc(d, func(c cond.Cond) bool { return t.Meet(c, paths) })
}

// without returns those of paths that are not in doubt.
func (d doubt) without(t *cond.Table, paths cond.Cond) cond.Cond {
	for _, c := range d {
		paths = t.AndNot(paths, c)
	}
	return paths
}

// except returns d, less some paths.
func (d doubt) except(t *cond.Table, paths cond.Cond) doubt {
	rest := make(doubt, len(d))
	for i, c := range d {
		rest[i] = t.AndNot(c, paths)
	}
	return rest
}
