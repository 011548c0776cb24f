package main

import (
	"errors"
	"io"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/profile"
)

const profileUsage = `Usage: zcvet profile [flags] FILE [PACKAGES]

Profile lists the copies in a CPU profile, dearest first. Given the program's
packages, it adds the findings about each. FILE may be - for standard input.
It exits 3 if a copy could have used the kernel, 0 if none could, and 1 on errors.`

func runProfile(args []string, c console) int {
	a := engine.New(engine.Options{})
	flags, tags := analysisFlags("profile", a)
	format := profile.Text
	flags.Var(&format, "format", "the output's `format`: text or json")
	if code, ok := c.parse(flags, args, profileUsage); !ok {
		return code
	}
	if flags.NArg() == 0 {
		return c.fail(errors.New(`profile needs a FILE; run "zcvet profile -help" for usage`))
	}
	if _, err := configure(a, flags); err != nil {
		return c.fail(err)
	}
	p, err := profile.Open(flags.Arg(0))
	if err != nil {
		return c.fail(err)
	}

	var report *profile.Report
	write := func(w io.Writer, v display.View, o *driver.Outcome) error {
		report = p.Report(o)
		return format.Write(w, v, report)
	}
	ok := true
	if patterns := flags.Args()[1:]; len(patterns) > 0 {
		_, ok = c.analyze(a, driver.Query{Patterns: patterns, Tags: *tags}, write)
	}
	if report == nil { // no source, but the profile still has much to say
		if err := write(c.out, display.View{Colour: display.WantsColour(c.out)}, nil); err != nil {
			return c.fail(err)
		}
	}
	switch {
	case !ok:
		return exitError
	case len(report.Lost()) > 0:
		return exitFindings
	}
	return exitClean
}
