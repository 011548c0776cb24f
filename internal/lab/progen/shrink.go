package progen

import "slices"

// Simpler returns the programs that are one change simpler than p, those with
// the boldest change first. Taking one again and again comes to an end.
func (p Program) Simpler() []Program {
	var all []Program
	try := func(change func(*Program)) {
		q := p
		if change(&q); q.String() != p.String() && q.fits() &&
			!slices.ContainsFunc(all, func(r Program) bool { return r.String() == q.String() }) {
			all = append(all, q)
		}
	}
	for _, simplify := range []func(Side) []Side{shorter, plainer} {
		for _, side := range simplify(p.Source) {
			try(func(q *Program) { q.Source = side })
		}
		for _, side := range simplify(p.Destination) {
			try(func(q *Program) { q.Destination = side })
		}
		try(func(q *Program) { q.Site = Step{Name: inline} })
	}
	try(func(q *Program) { q.Site.Library = false })
	try(func(q *Program) { q.Copier = copiers[0].name })
	return all
}

// shorter returns s without all its steps, and without each.
func shorter(s Side) []Side {
	all := []Side{s[:1]}
	for i := 1; i < len(s); i++ {
		all = append(all, slices.Concat(s[:i], s[i+1:]))
	}
	return all
}

// plainer returns s with a more common end, and with each step made in the plainest way.
func plainer(s Side) []Side {
	var all []Side
	with := func(i int, step Step) { all = append(all, slices.Concat(s[:i], Side{step}, s[i+1:])) }
	for _, end := range []string{"file", "TCP", "Unix"} {
		if end == s[0].Name {
			break
		}
		with(0, Step{Name: end})
	}
	for i, step := range s {
		with(i, Step{Name: step.Name, Style: step.Style})
		with(i, Step{Name: step.Name, Library: step.Library})
	}
	return all
}
