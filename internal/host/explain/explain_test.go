package explain

import (
	"fmt"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

func TestWrite(t *testing.T) {
	dir, _ := filepath.Abs("/src")
	file := filepath.Join(dir, "a.go")
	line := func(n int) driver.Span {
		return driver.Span{File: file, Start: driver.Point{Line: n, Column: 1}, End: driver.Point{Line: n, Column: 14}}
	}
	opened := engine.Part{Description: "a file", Position: token.Position{Filename: file, Line: 7}}
	counter := engine.Part{Description: "*counter", Position: token.Position{Filename: filepath.Join(dir, "../mod/x/y/v2@v2.0.0/z/c.go"), Line: 8}}
	socket := []engine.Part{{Description: "w"}}
	outcome := &driver.Outcome{
		Copies: []driver.Copy{
			{Span: line(2), Call: "io.Copy", Verdict: engine.Unknown, Cases: []engine.Case{
				{Source: []engine.Part{opened}, Destination: socket, Verdict: engine.Kernel, Syscall: "sendfile", Assumption: "w is a socket"},
				{
					Source: []engine.Part{counter, opened}, Destination: socket, Steps: []string{"One.", "Two."},
					Verdict: engine.UserSpace, Reason: "no method", Blockers: []string{"*counter"}, Small: true,
				},
			}},
			{Span: line(3), Call: "io.Copy", Verdict: engine.Unknown, Cases: []engine.Case{{Verdict: engine.Unknown, Reason: "out of sight"}}},
		},
		Findings: []driver.Finding{{Span: line(1), Check: "hidden", Message: "it hides", Path: []driver.Step{{Span: line(2)}}}},
	}
	var out strings.Builder
	view := display.View{Dir: dir, Texts: driver.NewTexts(driver.Overlay{file: []byte("\nio.Copy(w, r)\nio.Copy(a, b)")})}
	require.NoError(t, EveryCase.Write(&out, view, outcome))
	assert.Equal(t, primer+`
a.go:2:1: io.Copy: kernel (sendfile) or user space
     2 | io.Copy(w, r)
       | ^^^^^^^^^^^^^
  case 1 of 2
    source:      a file (line 7)
    destination: w
    assumption:  w is a socket
    verdict:     kernel (sendfile)
  case 2 of 2
    source:      *counter (y/v2@v2.0.0/z/c.go:8)
                 around a file (line 7)
    destination: w
    steps:       1. One.
                 2. Two.
    verdict:     user space: no method
    blocked by:  *counter
    note:        it moves under 64 KiB, too little to report
  findings:    a.go:1:1: it hides (hidden)

a.go:3:1: io.Copy: unknown
     3 | io.Copy(a, b)
       | ^^^^^^^^^^^^^
  verdict:     unknown: out of sight

2 copies: 0 kernel, 0 user space, 1 mixed, 1 unknown
zcvet report has a plan for each copy with a finding.
`, out.String())
}

func TestNoCopiesIsSaidOnlyOfCodeThatCompiles(t *testing.T) {
	var out strings.Builder
	require.NoError(t, EveryCase.Write(&out, display.View{}, &driver.Outcome{Errors: []driver.Error{{Message: "broken"}}}))
	assert.Empty(t, out.String())
	require.NoError(t, EveryCase.Write(&out, display.View{}, &driver.Outcome{}))
	assert.Contains(t, out.String(), "No copies")
}

func TestEachOutcomeIsToldOnce(t *testing.T) {
	c := driver.Copy{Call: "io.Copy", Cases: []engine.Case{{Verdict: engine.Kernel, Syscall: "sendfile"}}}
	for i := range 300 {
		variant := engine.Obstacle{Check: "hidden", Problem: fmt.Sprint("variant", i%3, " hides it")}
		c.Cases = append(c.Cases,
			engine.Case{Verdict: engine.UserSpace, Lost: []string{"sendfile"}, Steps: []string{fmt.Sprint(i)}, Obstacles: []engine.Obstacle{variant}},
			engine.Case{Verdict: engine.Unknown, Reason: "out of sight"})
	}
	assert.Equal(t, `io.Copy: kernel (sendfile) or user space or unknown
  outcome 1 of 3, in 300 cases
    steps:       1. 0
    verdict:     user space
    blocked by:  variant0 hides it
                 variant1 hides it
                 variant2 hides it
  outcome 2 of 3, in 1 case
    verdict:     kernel (sendfile)
  outcome 3 of 3, in 300 cases
    verdict:     unknown: out of sight
  zcvet explain -all shows each of the 601 cases.
`, Copy(display.View{}, c))
}
