package main

import (
	"go/token"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

func TestFixWritesNothingThatDoesNotCompile(t *testing.T) {
	const text = "package p\n\nvar N int = 1\n"
	dir := drivertest.Tree(t, "-- go.mod --\nmodule m\n-- a.go --\n"+text)
	name, at := filepath.Join(dir, "a.go"), strings.Index(text, "1")
	c := console{out: io.Discard, err: io.Discard}
	d := driver.New(engine.New(engine.Options{}))
	fix := func(value string) error {
		edit := driver.Edit{Span: driver.Span{File: name}, Text: value}
		edit.Shown.Start, edit.Shown.End = token.Position{Offset: at}, token.Position{Offset: at + 1}
		outcome := &driver.Outcome{Findings: []driver.Finding{{Fix: &driver.Fix{Edits: []driver.Edit{edit}}}}}
		return c.fix(outcome, false, func(files driver.Overlay) (*driver.Outcome, error) { return c.load(d, driver.Query{Dir: dir}, files) })
	}
	assert.ErrorContains(t, fix(`"one"`), "no file was changed")
	assert.Equal(t, text, drivertest.Read(t, name))
	assert.NoError(t, fix("2"))
	assert.Contains(t, drivertest.Read(t, name), "= 2")
}
