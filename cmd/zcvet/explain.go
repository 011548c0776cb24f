package main

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/explain"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

const explainUsage = `Usage: zcvet explain [flags] [FILE:LINE] [PACKAGES]

Explain shows every copy in the packages: what reaches each end, each step that
the standard library takes, and who then moves the bytes. Given FILE:LINE, it
shows only the copy on that line, or those that a finding there is about, and the
packages default to the file's whole module or workspace. It exits 0 unless it cannot run.`

// fileLine also matches a position as a finding starts with it.
var fileLine = regexp.MustCompile(`^(.+\.go):(\d+)(?::\d+)?:?$`)

func runExplain(args []string, c console) int {
	a := engine.New(engine.Options{})
	flags, tags := analysisFlags("explain", a)
	all := flags.Bool("all", false, "show every pair of ends that can meet at a copy, and not each outcome once")
	if code, ok := c.parse(flags, args, explainUsage); !ok {
		return code
	}
	if _, err := configure(a, flags); err != nil {
		return c.fail(err)
	}
	detail := explain.Detail(*all)
	q, write := driver.Query{Patterns: flags.Args(), Tags: *tags}, detail.Write
	if m := fileLine.FindStringSubmatch(flags.Arg(0)); m != nil {
		line, err := strconv.Atoi(m[2])
		if err != nil {
			return c.fail(fmt.Errorf("%s: no such line", m[0]))
		}
		file, err := filepath.Abs(m[1])
		if err != nil {
			return c.fail(err)
		}
		q.Patterns = q.Patterns[1:]
		if len(q.Patterns) == 0 {
			q.Dir = goenv.ModuleRoot(filepath.Dir(file))
			if q.Dir == "" { // outside a module, the file is a package by itself
				q.Patterns = []string{file}
			}
		}
		write = func(w io.Writer, v display.View, o *driver.Outcome) error {
			return detail.WriteLine(w, v, o, m[1], line)
		}
	}
	if _, ok := c.analyze(a, q, write); !ok {
		return exitError
	}
	return exitClean
}
