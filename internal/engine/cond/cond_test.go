package cond

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With six variables, a truth table fits in a word: bit i is the value when
// the variables are set as the bits of i.
const variables = 6

type truth uint64

func literal(variable int) (t truth) {
	for row := range 1 << variables {
		t |= truth(row>>variable&1) << row
	}
	return t
}

func (t truth) dependsOn(variable int) bool {
	return t&literal(variable)>>(1<<variable) != t&^literal(variable)
}

// truth evaluates the diagram of c, without any of the operations under test.
func (t *Table) truth(c Cond) truth {
	if c <= Always {
		return -truth(c)
	}
	n := t.node(c)
	x := literal(int(-n.variable) - 1)
	return x&t.truth(Cond(n.hi)) | ^x&t.truth(Cond(n.lo))
}

func TestRandomFormulas(t *testing.T) {
	for seed := range uint64(10) {
		table := NewTable(nil)
		var marks []Mark
		pool := []Cond{Never, Always}
		truths := map[Cond]truth{Never: 0, Always: ^truth(0)}
		handles := map[truth]Cond{0: Never, ^truth(0): Always}
		add := func(c Cond, want truth) {
			require.Equal(t, want, table.truth(c), "seed %d", seed)
			if earlier, ok := handles[want]; ok {
				require.Equal(t, earlier, c, "seed %d: equal conditions have one handle", seed)
				return
			}
			pool, truths[c], handles[want] = append(pool, c), want, c
		}
		for v := range variables {
			marks = append(marks, table.Mark())
			add(table.Fresh(), literal(v))
		}

		random := rand.New(rand.NewPCG(seed, 0))
		pick := func() Cond { return pool[random.IntN(len(pool))] }
		for range 400 {
			a, b, c := pick(), pick(), pick()
			x, y, z := truths[a], truths[b], truths[c]
			require.Equal(t, x&y != 0, table.Meet(a, b), "seed %d", seed)
			add(table.And(a, b), x&y)
			add(table.Or(a, c), x|z)
			add(table.Not(a), ^x)
			add(table.AndNot(b, c), y&^z)
			yes, no := table.Split(c, a)
			add(yes, z&x)
			add(no, z&^x)
			add(table.Or(no, yes), z)
			add(table.If(a, b, c), x&y|^x&z)
			require.Equal(t, x&y, table.truth(table.Given(a, b))&y, "seed %d: Given agrees where b holds", seed)

			require.Equal(t, x&^y == 0, table.Implies(a, b), "seed %d", seed)
			hull := ^truth(0)
			for v := range variables {
				for _, l := range []truth{literal(v), ^literal(v)} {
					if x&^l == 0 {
						hull &= l
					}
				}
			}
			require.Equal(t, hull, table.truth(table.Hull(a)), "seed %d", seed)

			var kept []Cond
			projection := x
			for v := range variables {
				if l := literal(v); random.IntN(2) == 0 {
					kept = append(kept, handles[l])
				} else {
					either := projection&l>>(1<<v) | projection&^l
					projection = either | either<<(1<<v)
				}
			}
			require.Equal(t, projection, table.truth(table.Project(a, kept)), "seed %d", seed)

			later, single, count, earlier := false, false, 0, x
			for v := variables - 1; v >= 0; v-- {
				if x.dependsOn(v) {
					later, count = true, count+1
				}
				single = single || x == literal(v) || x == ^literal(v)
				either := earlier&literal(v)>>(1<<v) | earlier&^literal(v)
				earlier = either | either<<(1<<v)
				require.Equal(t, earlier, table.truth(table.Before(a, marks[v])), "seed %d", seed)
				require.Equal(t, later, table.DependsOnLater(a, marks[v]), "seed %d", seed)
				require.Equal(t, single, table.IsLiteralAfter(a, marks[v]), "seed %d", seed)
			}
			require.True(t, min(count, 1) <= table.Depth(a) && table.Depth(a) <= count, "seed %d", seed)
		}
	}
}

func TestTableSurvivesAStop(t *testing.T) {
	stop := true
	table := NewTable(func() {
		if stop {
			panic("out of steps")
		}
	})
	var all []Cond
	var want truth
	for v := range variables {
		all, want = append(all, table.Fresh()), want^literal(v)
	}
	parity := func() (c Cond) {
		for _, x := range all {
			c = table.If(x, table.Not(c), c)
		}
		return c
	}
	assert.PanicsWithValue(t, "out of steps", func() { parity() })
	stop = false
	assert.Equal(t, want, table.truth(parity()))
}
