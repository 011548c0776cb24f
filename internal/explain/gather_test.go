package explain

import (
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/driver"
)

func TestGatherShowsACopyAtItsOwnLine(t *testing.T) {
	helper := token.Position{Filename: "/m/util.go", Line: 3, Column: 2}
	span := func(file string, line int) driver.Span {
		return driver.Span{File: file, Start: driver.Point{Line: line, Column: 2}, End: driver.Point{Line: line, Column: 20}}
	}
	open, socket := []analyzer.Part{{Role: analyzer.RoleOpen}}, []analyzer.Part{{Role: analyzer.RoleSocket}}
	guess := analyzer.Case{Package: "util", At: helper, Source: open, Destination: open, Verdict: analyzer.Kernel}
	known := analyzer.Case{Package: "main", At: helper, Destination: socket, Verdict: analyzer.UserSpace,
		Source: []analyzer.Part{{Role: analyzer.RoleWrapper, Type: "*main.w"}, {Role: analyzer.RoleSocket}}}
	foreign := known
	foreign.At.Filename = "/dependency/send.go"

	o := &driver.Outcome{
		Packages: []driver.Package{{Files: []string{"/m/main.go", "/m/util.go"}}},
		Copies: []driver.Copy{
			{Span: span("/m/main.go", 5), Cases: []analyzer.Case{known}},
			{Span: span("/m/main.go", 6), Cases: []analyzer.Case{known, foreign}},
			{Span: span("/m/util.go", 3), Cases: []analyzer.Case{guess}},
		},
	}
	assert.Equal(t, []driver.Copy{
		{Span: span("/m/main.go", 6), Verdict: analyzer.UserSpace, Cases: []analyzer.Case{foreign}},
		{Span: span("/m/util.go", 3), Verdict: analyzer.UserSpace, Cases: []analyzer.Case{known}},
	}, Gather(o))

	o.Copies = o.Copies[2:]
	require.Len(t, Gather(o), 1)
	assert.Equal(t, analyzer.Kernel, Gather(o)[0].Verdict, "with no caller, the guess stands")
}
