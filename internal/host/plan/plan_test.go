package plan

import (
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
)

func obstacle(line int, check, owner string) engine.Obstacle {
	return engine.Obstacle{Check: check, Owner: owner, Wrapper: "w", Position: token.Position{Filename: "a.go", Line: line}}
}

var (
	counter = obstacle(1, "hidden", "")
	meter   = obstacle(2, "hidden", "")
	foreign = obstacle(3, "hidden", "example.com/kit")
	hasher  = obstacle(4, "needed", "")
)

func finding(o engine.Obstacle, fix *driver.Fix) driver.Finding {
	return driver.Finding{Shown: driver.Shown{Start: o.Position}, Check: o.Check, Subject: engine.Subject{Wrapper: o.Wrapper}, Fix: fix}
}

func copyAt(line int, paths ...[]engine.Obstacle) driver.Copy {
	c := driver.Copy{Span: driver.Span{File: "a.go", Start: driver.Point{Line: line}}}
	for _, path := range paths {
		c.Cases = append(c.Cases, engine.Case{Verdict: engine.UserSpace, Obstacles: path})
	}
	return c
}

func TestWhatAPlanTakes(t *testing.T) {
	type path = []engine.Obstacle
	findings := []driver.Finding{finding(counter, &driver.Fix{}), finding(meter, &driver.Fix{Risk: "some"})}
	for name, c := range map[string]struct {
		paths     []path
		effort    Effort
		gate      []int
		sometimes []bool
	}{
		"a fix":                      {[]path{{counter}}, Fix, nil, []bool{false}},
		"two ways in":                {[]path{{counter}, {meter}}, UnsafeFix, nil, []bool{true, true}},
		"one way within another":     {[]path{{counter, meter}, {meter}}, UnsafeFix, nil, []bool{false, false}},
		"an accepted dependency":     {[]path{{counter, foreign}}, GoRound, []int{1}, []bool{false, false}},
		"a dependency on one way":    {[]path{{counter, foreign}, {counter}}, GoRound, nil, []bool{false, false}},
		"a hash that may be off":     {[]path{{hasher, counter}, {counter}}, Fix, nil, []bool{true, false}},
		"a hash that is always on":   {[]path{{hasher, counter}}, Needed, []int{0}, []bool{false, false}},
		"a way with no finding left": {[]path{{counter}, {foreign}}, Fix, nil, []bool{false}},
	} {
		plans, _ := Make(&driver.Outcome{Findings: findings, Copies: []driver.Copy{copyAt(10, c.paths...)}})
		require.Len(t, plans, 1, name)
		var sometimes []bool
		for _, s := range plans[0].Steps {
			sometimes = append(sometimes, s.Sometimes)
		}
		assert.Equal(t, c.effort, plans[0].Effort, name)
		assert.Equal(t, c.gate, plans[0].Gate, name)
		assert.Equal(t, c.sometimes, sometimes, name)
	}
}

func TestOrderAndLeftovers(t *testing.T) {
	o := &driver.Outcome{
		Findings: []driver.Finding{finding(foreign, nil), finding(counter, &driver.Fix{}), finding(meter, nil)},
		Copies:   []driver.Copy{copyAt(10, []engine.Obstacle{foreign}), copyAt(11, []engine.Obstacle{counter}), copyAt(12, []engine.Obstacle{hasher})},
	}
	plans, others := Make(o)
	require.Len(t, plans, 2)
	assert.Equal(t, 11, plans[0].Copies[0].Start.Line, "what zcvet can mend comes first")
	assert.Equal(t, o.Findings[2:], others, "no finding is dropped")

	o.Findings[0].Share = "[90% of the profile]"
	plans, _ = Make(o)
	assert.Equal(t, 10, plans[0].Copies[0].Start.Line, "unless a profile ranks them")
}
