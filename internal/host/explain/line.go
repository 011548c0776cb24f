package explain

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// WriteLine explains the copies on one line, or else those that a finding there
// is about. The file's name may be only the end of its path, as in a message.
func (d Detail) WriteLine(out io.Writer, v display.View, o *driver.Outcome, name string, line int) error {
	file, err := resolve(v, o, name)
	if err != nil {
		return err
	}
	onLine := func(s driver.Span) bool { return s.File == file && s.Start.Line <= line && line <= s.End.Line }
	all := Gather(o)
	copies := slices.DeleteFunc(slices.Clone(all), func(c driver.Copy) bool { return !onLine(c.Span) })
	if len(copies) == 0 {
		copies = slices.DeleteFunc(slices.Clone(all), func(c driver.Copy) bool {
			leadsThere := func(call driver.Copy) bool {
				return onLine(call.Span) && slices.ContainsFunc(call.Cases, func(k engine.Case) bool { return k.At == c.Cases[0].At })
			}
			hasFindingHere := slices.ContainsFunc(o.Findings, func(f driver.Finding) bool { return onLine(f.Span) && Concerns(f, c) })
			isCalledHere := len(c.Cases) > 0 && slices.ContainsFunc(o.Copies, leadsThere)
			return !hasFindingHere && !isCalledHere
		})
	}
	if len(copies) > 0 || len(o.Errors) > 0 {
		return d.write(out, v, o, copies)
	}
	var lines []string
	for _, c := range all {
		if c.File == file {
			lines = append(lines, fmt.Sprint(c.Start.Line))
		}
	}
	if len(lines) == 0 {
		return fmt.Errorf("%s has no copies", v.Path(file))
	}
	return fmt.Errorf("no copy at %s:%d; the lines with one are %s", v.Path(file), line, strings.Join(slices.Compact(lines), ", "))
}

// resolve returns the file of the packages that name stands for.
func resolve(v display.View, o *driver.Outcome, name string) (string, error) {
	name = filepath.Clean(name)
	var matches, shown []string
	for _, p := range o.Packages {
		for _, file := range p.Files {
			if file == name || file == filepath.Join(v.Dir, name) {
				return file, nil
			}
			if strings.HasSuffix(file, string(filepath.Separator)+name) {
				matches, shown = append(matches, file), append(shown, v.Path(file))
			}
		}
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("%s is not among the files of the packages", name)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%s may be any of %s", name, strings.Join(shown, ", "))
}
