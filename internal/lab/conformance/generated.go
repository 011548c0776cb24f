package conformance

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/progen"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

const (
	generatedModule = "generated"
	// generatedPayload is several times any buffer that a program fills before it hands over,
	// and lets a socket build up the backlog that package zerocopy waits for.
	generatedPayload = 2 << 20
)

// Generated checks zcvet's verdict on each program, its findings, and its fixes.
func Generated(ctx context.Context, target Target, programs []progen.Program) ([]Result, error) {
	return checkPrograms(ctx, target, programs, true)
}

func checkPrograms(ctx context.Context, target Target, programs []progen.Program, withFixes bool) ([]Result, error) {
	dir, err := os.MkdirTemp("", "conformance")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	m, names, err := writePrograms(dir, programs)
	if err != nil {
		return nil, err
	}
	m.Toolchain = target.Toolchain
	trials, err := try(ctx, m, target, names)
	if err != nil {
		return nil, err
	}

	results := make([]Result, len(trials))
	for i, t := range trials {
		copies, err := t.markedCopies(m)
		if err != nil {
			return nil, err
		}
		cases := sizeable(copies)
		r := t.judge(cases, !programs[i].Forks())
		trials[i].forks = programs[i].Forks()
		trials[i].loopForOthers = programs[i].Site.Library && !slices.ContainsFunc(cases, func(k engine.Case) bool {
			return len(k.Blockers) == 1 && k.Assumption == ""
		})
		r.Name = programs[i].String()
		if t.Err == nil && !slices.ContainsFunc(t.Delivered, func(d rig.Delivery) bool { return d.Intact == generatedPayload }) {
			r.fault(Broken, "the payload did not arrive: %v", t.Delivered)
		}
		for _, finding := range t.Findings {
			// There is just one copy, so any loss is a claim about it.
			if t.Err == nil && t.Carrier != observe.None && finding.Category != "bypass" {
				r.fault(FalseAlarm, "the kernel used %s, but zcvet reports: %s", t.Carrier, finding.Message)
			}
		}
		results[i] = r
	}
	if withFixes {
		return results, checkFixes(ctx, m, trials, results)
	}
	return results, nil
}

func writePrograms(dir string, programs []progen.Program) (rig.Module, []string, error) {
	m, err := rig.Create(dir, generatedModule)
	if err != nil {
		return m, nil, err
	}
	m.PayloadSize = generatedPayload
	names := make([]string, len(programs))
	all := map[string][]byte{}
	if err := m.AddZeroCopy(); err != nil {
		return m, nil, err
	}
	for i, p := range programs {
		names[i] = fmt.Sprint("p", i)
		files, err := p.Files(generatedModule, names[i])
		if err != nil {
			return m, nil, fmt.Errorf("%v: %w", p, err)
		}
		for name, text := range files {
			all[path.Join(names[i], name)] = text
		}
	}
	return m, names, m.Write(all)
}

// markedCopies returns the copies of the main file that span a marked line.
func (t trial) markedCopies(m rig.Module) ([]engine.Copy, error) {
	text, err := os.ReadFile(filepath.Join(m.Dir, t.name, progen.MainFile))
	if err != nil {
		return nil, err
	}
	lines := bytes.Split(text, []byte("\n"))
	marked := func(line []byte) bool { return bytes.HasSuffix(line, []byte(progen.Mark)) }
	var copies []engine.Copy
	for _, c := range t.Copies {
		start, end := t.fset.Position(c.Pos), t.fset.Position(max(c.Pos, c.End))
		if filepath.Base(start.Filename) == progen.MainFile && slices.ContainsFunc(lines[start.Line-1:end.Line], marked) {
			copies = append(copies, c)
		}
	}
	return copies, nil
}

// Listing returns the source of a program, for people to read.
func Listing(p progen.Program) string {
	files, err := p.Files(generatedModule, "p")
	if err != nil {
		return err.Error()
	}
	var listing string
	for _, name := range []string{progen.MainFile, progen.LibraryFile} {
		if text, ok := files[name]; ok {
			listing += fmt.Sprintf("-- p/%s --\n%s", name, text)
		}
	}
	return listing
}
