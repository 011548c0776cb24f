package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A construction is a run of a function that makes wrappers. It shows what each one is put
// around, and under which tests: a constructor may pick a type by the methods of its argument.
type construction struct {
	*interp.Machine
	boxed map[*ir.Instr][]interp.Value // each with the path that makes it
	whole bool                         // no function on the way ran out of steps
}

// takeConstruction returns a construction that is not in use. A wrapper that may lie over itself needs one for each layer.
func (s *Summaries) takeConstruction(fn *ir.Func) *construction {
	if idle := s.constructions[fn]; len(idle) > 0 {
		s.constructions[fn] = idle[:len(idle)-1]
		return idle[len(idle)-1]
	}
	// A dependency's constructor is run from the calls that bring it in, with their settings.
	var roots, between []*ir.Func
	if !s.world.IsNear(fn.Unit()) {
		roots, between = s.world.Graph.StaticCallers(fn, s.world.IsNear)
	}
	if len(roots) == 0 {
		roots = []*ir.Func{fn}
	}
	host := &maker{funcs: slices.Concat(roots, between)}
	b := &construction{Machine: s.machine(host), boxed: map[*ir.Instr][]interp.Value{}}
	b.OnBox = func(at *ir.Func, in *ir.Instr, v interp.Value) {
		if at == fn {
			b.boxed[in] = append(b.boxed[in], b.Add(nil, b.Path, v))
			b.WeakClears = true // the function may use the wrapper, and then empty it for a pool
		}
	}
	for _, root := range roots {
		b.Path, b.WeakClears = cond.Always, false
		b.Run(new(interp.Site), root, nil)
	}
	b.OnBox, b.whole = nil, !host.abandoned
	b.Yield()
	return b
}

// giveBack ends the use of a construction of fn.
func (s *Summaries) giveBack(fn *ir.Func, b *construction) {
	s.constructions[fn] = append(s.constructions[fn], b)
}

func (s *Summaries) machine(host *maker) *interp.Machine {
	m := interp.New(s.world)
	m.Host = host
	return m
}

// A maker is the host of a construction. It follows only the functions on the way to the wrapper.
type maker struct {
	interp.Bystander
	funcs     []*ir.Func
	calls     int
	abandoned bool
}

func (h *maker) Follows(fn *ir.Func) bool { return slices.Contains(h.funcs, fn) }

func (h *maker) Admits(*ir.Func) bool {
	h.calls++
	return h.calls <= bound.MakerCalls
}

func (h *maker) Skipped(site *interp.Site, fn *ir.Func) { h.Abandoned(site, fn) }

func (h *maker) Abandoned(_ *interp.Site, fn *ir.Func) { h.abandoned = h.abandoned || h.Follows(fn) }
