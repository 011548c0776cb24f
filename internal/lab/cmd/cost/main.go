// Cost measures the CPU time and peak memory of zcvet against the floor, an
// analyzer that declares a fact and does nothing, under singlechecker or go vet.
//
// Run it from the root of the checkout, which it builds:
//
//	go run ./internal/lab/cmd/cost -C MODULE [-edit FILE] [-staticcheck PATH] [PACKAGES]
//
// After one unmeasured round that warms the go command's caches, each round
// runs the floor and then the other tools. A ratio is the median, over the
// rounds, of a tool's figure divided by the floor's in the same round.
//
// A standalone tool runs with an empty cache, then again, and then once more with
// a comment added to FILE, which is put back afterwards.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

type config struct {
	dir         string
	patterns    []string
	drivers     []driver
	rounds      int
	warm        bool
	edit        string
	zcvet       string
	staticcheck string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("cost: ")
	c := config{drivers: []driver{standalone, vet}}
	flag.StringVar(&c.dir, "C", ".", "`folder` of the module to analyse")
	flag.IntVar(&c.rounds, "runs", 5, "number of measured rounds")
	flag.BoolVar(&c.warm, "warm", true, "start with a round that is not measured")
	flag.StringVar(&c.edit, "edit", "", "Go `file` to change, relative to the module's folder")
	flag.StringVar(&c.zcvet, "zcvet", "", "`path` of the zcvet to measure (default: build it)")
	flag.StringVar(&c.staticcheck, "staticcheck", "", "`path` of a staticcheck to run beside the standalone driver")
	flag.Func("driver", "measure only this driver: standalone or vet", func(name string) error {
		if d := driver(name); d == standalone || d == vet {
			c.drivers = []driver{d}
			return nil
		}
		return errors.New("want standalone or vet")
	})
	flag.Parse()
	c.patterns = flag.Args()
	if len(c.patterns) == 0 {
		c.patterns = []string{"./..."}
	}
	if err := run(c, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(c config, out io.Writer) error {
	if c.rounds < 1 {
		return errors.New("-runs must be at least 1")
	}
	scratch, err := os.MkdirTemp("", "zcvet-cost")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	floor, err := locate("", "internal/lab/cmd/floor", scratch)
	if err != nil {
		return err
	}
	zcvet, err := locate(c.zcvet, "cmd/zcvet", scratch)
	if err != nil {
		return err
	}
	w := work{dir: c.dir, patterns: c.patterns, edit: c.edit, scratch: scratch}
	var rows []row
	for _, d := range c.drivers {
		tools := []tool{w.analyzer("floor", floor, d)}
		if d == vet {
			tools = append(tools, w.analyzer("zcvet", zcvet, d))
		} else {
			tools = append(tools, w.cached(w.analyzer("zcvet", zcvet, d))...)
		}
		if c.staticcheck != "" && d == standalone {
			path, err := locate(c.staticcheck, "", scratch)
			if err != nil {
				return err
			}
			tools = append(tools, w.cached(w.staticcheck(path))...)
		}
		samples, err := measure(tools, c.rounds, c.warm)
		if err != nil {
			return err
		}
		for i, t := range tools {
			rows = append(rows, summarize(d, t.name, samples[i], samples[0]))
		}
	}
	return printTable(out, rows)
}

// measure returns the samples of each tool. The tools take turns, so that a
// change in the machine's load falls on all of them.
func measure(tools []tool, rounds int, warm bool) ([][]sample, error) {
	samples := make([][]sample, len(tools))
	for round := range rounds + 1 {
		if round == 0 && !warm {
			continue
		}
		for i, t := range tools {
			s, err := t.run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.name, err)
			}
			if round > 0 {
				samples[i] = append(samples[i], s)
			}
		}
	}
	return samples, nil
}

// locate returns the absolute path of the given program or, if none is given,
// builds the checkout's package pkg.
func locate(given, pkg, scratch string) (string, error) {
	if given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}
	path := filepath.Join(scratch, filepath.Base(pkg))
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if out, err := exec.Command("go", "build", "-o", path, "github.com/zcvet/zcvet/"+pkg).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return path, nil
}
