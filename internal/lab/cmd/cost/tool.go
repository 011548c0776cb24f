package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/zcvet/zcvet/internal/lab/vetjson"
)

type driver string

const (
	standalone driver = "standalone"
	vet        driver = "vet"
)

// A sample is the cost of one run, child processes included.
type sample struct {
	cpu      time.Duration
	peak     int64 // resident bytes of the largest process
	findings int
}

// A tool is a program that can be run on the work.
type tool struct {
	name string
	run  func() (sample, error)
}

// work is the packages to analyse.
type work struct {
	dir      string
	patterns []string
	edit     string // a file in dir, or empty
	scratch  string
}

// cache returns the folder in which each tool in turn keeps its cache.
func (w work) cache() string { return filepath.Join(w.scratch, "cache") }

// cached returns the runs of a tool that has a cache, which must go in this order.
func (w work) cached(t tool) []tool {
	runs := []tool{
		{t.name + ", empty cache", func() (sample, error) {
			if err := os.RemoveAll(w.cache()); err != nil {
				return sample{}, err
			}
			return t.run()
		}},
		{t.name + ", nothing changed", t.run},
	}
	if w.edit == "" {
		return runs
	}
	return append(runs, tool{t.name + ", one file changed", func() (s sample, err error) {
		path := filepath.Join(w.dir, w.edit)
		text, err := os.ReadFile(path)
		if err != nil {
			return s, err
		}
		defer func() { err = errors.Join(err, os.WriteFile(path, text, 0o644)) }()
		// The text is new each time, so that the go command's cache has not seen it.
		if err := os.WriteFile(path, fmt.Appendf(nil, "%s\n// %s\n", text, rand.Text()), 0o644); err != nil {
			return s, err
		}
		return t.run()
	}})
}

func (w work) analyzer(name, path string, d driver) tool {
	return tool{name, func() (sample, error) {
		cmd := exec.Command(path, "-json")
		if d == vet {
			fresh := filepath.Join(w.scratch, "fresh-"+filepath.Base(path))
			if err := copyWithNewHash(fresh, path); err != nil {
				return sample{}, err
			}
			cmd = exec.Command("go", "vet", "-vettool="+fresh, "-json")
		}
		s, out, err := w.execute(cmd)
		if err != nil {
			return s, err
		}
		findings, err := vetjson.Read(bytes.NewReader(out))
		s.findings = len(findings)
		return s, err
	}}
}

func (w work) staticcheck(path string) tool {
	return tool{"staticcheck", func() (sample, error) {
		cmd := exec.Command(path, "-fail=", "-f=json") // fail only on code that does not compile
		s, out, err := w.execute(cmd)
		s.findings = bytes.Count(out, []byte("\n"))
		return s, err
	}}
}

func (w work) execute(cmd *exec.Cmd) (sample, []byte, error) {
	cmd.Dir = w.dir
	cmd.Env = append(cmd.Environ(), "ZCVET_CACHE="+w.cache(), "STATICCHECK_CACHE="+w.cache())
	cmd.Args = append(cmd.Args, w.patterns...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return sample{}, nil, fmt.Errorf("%w\n%s%s", err, &stderr, out)
	}
	state := cmd.ProcessState
	peak, err := peakMemory(state)
	return sample{cpu: state.UserTime() + state.SystemTime(), peak: peak}, out, err
}

// copyWithNewHash copies a program and appends random bytes. go vet keys its
// results on the tool's hash, so it finds none, yet keeps its other caches.
//
// The program is streamed because a child's peak memory starts from its
// parent's.
func copyWithNewHash(dst, src string) error {
	in, err := os.Open(src)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(dst, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(in, io.LimitReader(rand.Reader, 16)))
	return errors.Join(err, out.Close())
}
