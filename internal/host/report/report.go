// Package report writes findings for a terminal or a pull request.
package report

import (
	"errors"
	"io"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// A Format is a way to write findings. It is a [flag.Value].
type Format string

// The formats.
const (
	Text   Format = "text"
	GitHub Format = "github"
	SARIF  Format = "sarif"
)

var writers = map[Format]func(io.Writer, display.View, *driver.Outcome) error{
	Text:   writeText,
	GitHub: writeGitHub,
	SARIF:  writeSARIF,
}

func (f *Format) String() string { return string(*f) }

// Set implements [flag.Value].
func (f *Format) Set(name string) error {
	if writers[Format(name)] == nil {
		return errors.New("want text, github or sarif")
	}
	*f = Format(name)
	return nil
}

// Write writes the findings of o to w.
func (f Format) Write(w io.Writer, view display.View, o *driver.Outcome) error {
	return writers[f](w, view, o)
}
