package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

func (c console) fail(err error) int {
	c.printError("zcvet: " + err.Error())
	return exitError
}

// printLoadErrors prints the first few reasons that packages were not analysed, and what may lie behind them.
func (c console) printLoadErrors(v display.View, o *driver.Outcome) {
	const most = 5
	for _, e := range o.Errors[:min(len(o.Errors), most)] {
		e.Position = strings.TrimPrefix(e.Position, v.Dir+string(filepath.Separator))
		c.printError(e.Error())
	}
	if more := len(o.Errors) - most; more > 0 {
		c.printError("zcvet: and " + display.Count(more, "more error", "more errors") + ", which go build shows")
	}
	if o.Cause != "" {
		c.printError("zcvet: likely cause: " + o.Cause)
	}
}

// printError escapes each line, since a compiler's errors quote the source.
func (c console) printError(text string) {
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		fmt.Fprintln(c.err, display.Safe(strings.ReplaceAll(line, "\t", "    ")))
	}
}
