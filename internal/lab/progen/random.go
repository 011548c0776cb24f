package progen

import (
	"math/rand/v2"
	"slices"
)

// Random returns the program of a seed. It has up to four wrappers and up to
// two routes on each side.
func Random(seed uint64) Program {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.prefers = [...]view{0, 0, transfer | descriptor, transfer | descriptor, optIn}[g.IntN(5)]
	for {
		p := Program{Source: g.side(reading), Destination: g.side(writing), Site: g.step(g.pick(sites))}
		weights := make([]int, len(copiers))
		for i, c := range copiers {
			p.Copier = c.name
			if p.fits() {
				weights[i] = c.weight
			}
			if g.prefers == optIn && c.usesZeroCopy() {
				weights[i] *= preference
			}
		}
		if slices.Max(weights) > 0 {
			p.Copier = copiers[g.index(weights)].name
			return p
		}
	}
}

type generator struct {
	*rand.Rand
	// A careful program prefers wrappers that io.Copy, or package zerocopy, can see
	// through. Any other seldom keeps a kernel path, and programs that all lost it
	// would prove little.
	prefers view
}

// preference is how much more often a careful program picks what it prefers.
const preference = 20

// The weights of each number on a side. Short stacks are the more common, as in real code.
var (
	wrapperCounts = []int{5, 7, 4, 2, 2}
	routeCounts   = []int{4, 4, 2}
)

func (g generator) side(dir direction) Side {
	catalogues := slices.Concat(
		slices.Repeat([][]part{wrappers[dir]}, g.index(wrapperCounts)),
		slices.Repeat([][]part{routes}, g.index(routeCounts)))
	g.Shuffle(len(catalogues), func(i, j int) { catalogues[i], catalogues[j] = catalogues[j], catalogues[i] })

	side := Side{g.step(g.pick(ends[dir]))}
	for _, catalogue := range catalogues {
		v, _ := new(draft).side(dir, side) // each step so far was chosen to fit
		fitting := slices.DeleteFunc(slices.Clone(catalogue), func(p part) bool { return v.has&p.needs != p.needs })
		if len(fitting) > 0 {
			side = append(side, g.step(g.pick(fitting)))
		}
	}
	return side
}

func (g generator) step(p part) Step {
	step := Step{Name: p.name, Library: p.decl != "" && g.IntN(3) == 0}
	if p.literal != "" {
		step.Style = Style(g.index([]int{Literal: 3, Constructor: 2, Opaque: 1}))
	}
	return step
}

func (g generator) pick(parts []part) part {
	weights := make([]int, len(parts))
	for i, p := range parts {
		weights[i] = p.weight
		if (p.gives|p.keeps)&g.prefers != 0 {
			weights[i] *= preference
		}
	}
	return parts[g.index(weights)]
}

// index picks an index, each as often as its weight says.
func (g generator) index(weights []int) int {
	total := 0
	for _, w := range weights {
		total += w
	}
	i := 0
	for n := g.IntN(total); n >= weights[i]; i++ {
		n -= weights[i]
	}
	return i
}

func (p Program) fits() bool {
	_, err := p.write()
	return err == nil
}
