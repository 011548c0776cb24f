package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// A graph says which functions of a unit refer to which.
type graph struct {
	users     map[*ir.Func][]*ir.Func
	addressed map[*ir.Func]bool // it is used as a value
	storers   map[fieldKey][]*ir.Func
}

func (m *machine) graphOf(unit *ir.Unit) *graph {
	if g := m.graphs[unit]; g != nil {
		return g
	}
	g := &graph{map[*ir.Func][]*ir.Func{}, map[*ir.Func]bool{}, map[fieldKey][]*ir.Func{}}
	m.graphs[unit] = g
	for _, field := range unit.Fields {
		for _, i := range field.StoredBy {
			if key := (fieldKey{field.Owner, field.Name}); int(i) < len(unit.Funcs) {
				g.storers[key] = append(g.storers[key], unit.Funcs[i])
			}
		}
	}
	for _, fn := range unit.Funcs {
		use := func(ref ir.Ref, asValue bool) {
			if used := unit.Func(ref.Name); ref.Pkg == unit.Path && used != nil && used != fn {
				if users := g.users[used]; len(users) == 0 || users[len(users)-1] != fn {
					g.users[used] = append(users, fn)
				}
				if asValue {
					g.addressed[used] = true
				}
			}
		}
		for _, c := range fn.Consts {
			if c.Kind == ir.Function {
				use(c.Ref, true)
			}
		}
		for _, b := range fn.Blocks {
			for i := range b.Instrs {
				if in := &b.Instrs[i]; in.Op == ir.Call || in.Op == ir.Closure || in.Op == ir.Bind {
					use(in.Ref, in.Op != ir.Call)
				}
			}
		}
	}
	return g
}

// isEntry reports whether fn is exported or has no caller in sight.
func (g *graph) isEntry(fn *ir.Func) bool { return fn.Exported || len(g.users[fn]) == 0 }

// isAddressed reports whether code out of sight may call fn.
func (g *graph) isAddressed(fn *ir.Func) bool { return g.isEntry(fn) || g.addressed[fn] }

// roots returns the entry points that lead to fn, and whether that is all of
// them. Unless beyond is set, it stops at the first on each way.
func (g *graph) roots(fn *ir.Func, beyond bool) (roots []*ir.Func, whole bool) {
	seen := []*ir.Func{fn}
	for i := 0; i < len(seen); i++ {
		if g.isEntry(seen[i]) {
			if roots = append(roots, seen[i]); !beyond {
				continue
			}
		}
		for _, user := range g.users[seen[i]] {
			if len(seen) >= maxOptions || len(roots) >= maxRoots {
				return roots, false
			}
			if !slices.Contains(seen, user) {
				seen = append(seen, user)
			}
		}
	}
	return roots, true
}

// distances returns how many calls lie between each of funcs and the nearest copy among them.
func (g *graph) distances(funcs []*ir.Func) map[*ir.Func]int {
	distance := map[*ir.Func]int{}
	queue := slices.DeleteFunc(slices.Clone(funcs), func(fn *ir.Func) bool { return !hasInstr(fn, mayCopy) })
	for _, fn := range queue {
		distance[fn] = 0
	}
	for i := 0; i < len(queue); i++ {
		for _, user := range g.users[queue[i]] {
			if _, ok := distance[user]; !ok {
				distance[user], queue = distance[queue[i]]+1, append(queue, user)
			}
		}
	}
	return distance
}

func mayCopy(in *ir.Instr) bool {
	name := in.Ref.Name[strings.LastIndexByte(in.Ref.Name, '.')+1:]
	return in.Op.IsCall() && (name == "ReadFrom" || name == "WriteTo") || copyName(in) != ""
}

func hasInstr(fn *ir.Func, match func(*ir.Instr) bool) bool {
	for _, b := range fn.Blocks {
		for i := range b.Instrs {
			if match(&b.Instrs[i]) {
				return true
			}
		}
	}
	return false
}
