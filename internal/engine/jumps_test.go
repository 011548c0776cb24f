package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
)

// A step may put a wrapper on or take it off, and then may jump. The step after the last is the copy.
type step struct {
	wraps, unwraps bool
	to             int
	always         bool
}

// wrapsAtEnd reports whether some path through steps, from step i on, brings a wrapper to the copy.
func wrapsAtEnd(steps []step, i int, wrapped bool, seen map[[2]any]bool) bool {
	if i == len(steps) || seen[[2]any{i, wrapped}] {
		return i == len(steps) && wrapped
	}
	seen[[2]any{i, wrapped}] = true
	s := steps[i]
	wrapped = s.wraps || wrapped && !s.unwraps
	return wrapsAtEnd(steps, s.to, wrapped, seen) || !s.always && wrapsAtEnd(steps, i+1, wrapped, seen)
}

// TestJumps holds the verdict on random tangles of goto, whose loops have many entries, to a search of their paths.
func TestJumps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	programs, wraps := map[string]string{}, map[string]bool{}
	for n := range 300 {
		steps, isTarget := make([]step, 5+random.IntN(6)), map[int]bool{}
		for i := range steps {
			steps[i] = step{unwraps: random.IntN(4) == 0, to: random.IntN(len(steps)), always: random.IntN(4) == 0}
			isTarget[steps[i].to] = true
		}
		// A single wrap and a single way out make it likely that only a jump back joins the two.
		steps[random.IntN(len(steps))].wraps, steps[len(steps)-1].always = true, false
		var code strings.Builder
		code.WriteString("bare := r; _ = bare\n")
		for i, s := range append(steps, step{}) {
			if isTarget[i] {
				fmt.Fprintf(&code, "L%d:\n", i)
			}
			switch {
			case s.wraps:
				code.WriteString("r = plain{bare}\n")
			case s.unwraps:
				code.WriteString("r = bare\n")
			}
			if i < len(steps) {
				fmt.Fprintf(&code, map[bool]string{true: "goto L%d\n", false: "if os.Getpid() > 1 { goto L%d }\n"}[s.always], s.to)
			}
		}
		name := fmt.Sprint("p", n)
		programs[name], wraps["m/"+name] = code.String()+"println()\n//zcvet:require\nio.Copy(c, r) }\n", wrapsAtEnd(steps, 0, false, map[[2]any]bool{})
	}
	found := map[[2]string]bool{}
	for _, f := range analyze(t, engine.Analyzer, load(t, programsOf(t, programs), nil, "./...")) {
		found[[2]string{f.pkg, f.Category}] = true
	}
	for pkg, wraps := range wraps {
		code := programs[strings.TrimPrefix(pkg, "m/")]
		assert.False(t, found[[2]string{pkg, "internal"}], code)
		assert.True(t, !wraps || found[[2]string{pkg, "require"}], "a false kernel:\n%s", code)
		assert.True(t, wraps || !found[[2]string{pkg, "hidden"}], "a false alarm:\n%s", code)
	}
}
