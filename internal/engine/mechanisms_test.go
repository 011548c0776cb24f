package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
)

// TestConstructorRunsPastTheSteps wraps a file for one use and, after code that takes all of a run's steps, memory for another.
func TestConstructorRunsPastTheSteps(t *testing.T) {
	program := `io.Copy(io.Discard, watch(r))
		io.Copy(c, watch(f0(memory{}))) }
		type memory struct{}
		func (memory) Read(p []byte) (int, error) { p[0] = 0; return 1, nil }
		func watch(r io.Reader) io.Reader { return plain{r} }
		func f30(r io.Reader) io.Reader { return r }
		` + repeat(30, "func f$i(r io.Reader) io.Reader { "+strings.Repeat("r = f$j(r); ", 70)+" return r }")
	assert.Empty(t, brief(analyze(t, engine.Analyzer, load(t, programsOf(t, map[string]string{"p": program}), nil, "./..."))))
}

// TestKeptByADependency pins a copy of a stream that a dependency wraps, in a call with no stream in its type.
func TestKeptByADependency(t *testing.T) {
	const archive = `-- go.mod --
module m
go 1.26
require example.com/lib v1.0.0
replace example.com/lib => ./lib
-- p.go --
package p
import ("io"; "os"; "example.com/lib")
func Save() {
	in, _ := os.Open("in")
	out, _ := os.Create("out")
	lib.SetOutput(out)
	lib.EnableColor()
	//zcvet:require
	io.Copy(lib.Output(), in)
}
-- lib/.git --
-- lib/go.mod --
module example.com/lib
-- lib/lib.go --
package lib
import "io"
type colored struct{ io.Writer }
var output io.Writer
func SetOutput(w io.Writer) { output = w }
func EnableColor()          { output = colored{output} }
func Output() io.Writer     { return output }
`
	found := analyze(t, engine.New(engine.Options{Checks: "require"}), load(t, extract(t, archive), nil, "./..."))
	assert.Equal(t, []string{"Save require"}, brief(found))
}
