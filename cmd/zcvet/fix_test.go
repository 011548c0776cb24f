package main

import (
	"go/token"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

const unfixed = "package p\n\nvar N int = 1\n"

// A fixture is a module that has been analysed, and whose a.go has the text unfixed.
type fixture struct {
	console
	driver *driver.Driver
	dir    string
}

func newFixture(t *testing.T) fixture {
	f := fixture{
		console: console{out: new(strings.Builder), err: io.Discard},
		driver:  driver.New(engine.New(engine.Options{})),
		dir:     drivertest.Tree(t, "-- go.mod --\nmodule m\n-- a.go --\n"+unfixed),
	}
	_, err := f.load(f.driver, driver.Query{Dir: f.dir}, nil)
	require.NoError(t, err)
	return f
}

// replace returns an edit of a file's bytes from start up to end.
func (f fixture) replace(name string, start, end int, text string) driver.Edit {
	edit := driver.Edit{Span: driver.Span{File: filepath.Join(f.dir, name)}, Text: text}
	edit.Shown.Start, edit.Shown.End = token.Position{Offset: start}, token.Position{Offset: end}
	return edit
}

func (f fixture) setN(value string) driver.Edit {
	at := strings.Index(unfixed, "1")
	return f.replace("a.go", at, at+1, value)
}

// apply makes the edits, as the fix of each of two findings.
func (f fixture) apply(diff bool, edits ...driver.Edit) error {
	finding := driver.Finding{Fix: &driver.Fix{Edits: edits}}
	return f.fix(f.driver, driver.Query{Dir: f.dir}, &driver.Outcome{Findings: []driver.Finding{finding, finding}}, diff)
}

func TestFixWritesNothingThatDoesNotCompile(t *testing.T) {
	f := newFixture(t)
	assert.ErrorContains(t, f.apply(false, f.setN(`"one"`)), "no file was changed")
	assert.Equal(t, unfixed, drivertest.Read(t, filepath.Join(f.dir, "a.go")))
}

func TestFixKeepsALaterSave(t *testing.T) {
	f := newFixture(t)
	name, saved := filepath.Join(f.dir, "a.go"), strings.Replace(unfixed, "1", "17", 1)
	drivertest.Write(t, name, saved)
	assert.ErrorContains(t, f.apply(false, f.setN("2")), name+" has changed")
	assert.Equal(t, saved, drivertest.Read(t, name))
}

func TestFixCreatesAPackage(t *testing.T) {
	const two = "package q\n\nconst Two = 2\n"
	for _, diff := range []bool{true, false} {
		f := newFixture(t)
		at := len("package p\n")
		require.NoError(t, f.apply(diff, f.replace("a.go", at, at, `import "m/internal/q"`), f.setN("q.Two"), f.replace("internal/q/q.go", 0, 0, two)))
		if diff {
			assert.Contains(t, f.out.(*strings.Builder).String(), "--- /dev/null\n+++ "+filepath.Join(f.dir, "internal", "q", "q.go"))
			assert.NoDirExists(t, filepath.Join(f.dir, "internal"))
			continue
		}
		assert.Equal(t, two, drivertest.Read(t, filepath.Join(f.dir, "internal", "q", "q.go")))
		assert.Contains(t, drivertest.Read(t, filepath.Join(f.dir, "a.go")), "= q.Two")
	}
}
