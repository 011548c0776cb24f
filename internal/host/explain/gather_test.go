package explain

import (
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
)

func TestGatherShowsACopyAtItsOwnLine(t *testing.T) {
	helper := token.Position{Filename: "/m/util.go", Line: 3, Column: 2}
	span := func(file string, line int) driver.Span {
		return driver.Span{File: file, Start: driver.Point{Line: line, Column: 2}, End: driver.Point{Line: line, Column: 20}}
	}
	open, socket := []engine.Part{{Role: engine.RoleOpen}}, []engine.Part{{Role: engine.RoleSocket}}
	guess := engine.Case{Package: "util", At: helper, Source: open, Destination: open, Verdict: engine.Kernel}
	known := engine.Case{Package: "main", At: helper, Destination: socket, Verdict: engine.UserSpace,
		Source: []engine.Part{{Role: engine.RoleWrapper, Type: "*main.w"}, {Role: engine.RoleSocket}}}
	foreign := known
	foreign.At.Filename = "/dependency/send.go"

	o := &driver.Outcome{
		Packages: []driver.Package{{Files: []string{"/m/main.go", "/m/util.go"}}},
		Copies: []driver.Copy{
			{Span: span("/m/main.go", 5), Cases: []engine.Case{known}},
			{Span: span("/m/main.go", 6), Cases: []engine.Case{known, foreign}},
			{Span: span("/m/util.go", 3), Cases: []engine.Case{guess}},
		},
	}
	assert.Equal(t, []driver.Copy{
		{Span: span("/m/main.go", 6), Verdict: engine.UserSpace, Cases: []engine.Case{foreign}},
		{Span: span("/m/util.go", 3), Verdict: engine.UserSpace, Cases: []engine.Case{known}},
	}, Gather(o))

	o.Copies = o.Copies[2:]
	require.Len(t, Gather(o), 1)
	assert.Equal(t, engine.Kernel, Gather(o)[0].Verdict, "with no caller, the guess stands")
}
