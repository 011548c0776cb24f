// Package observetest skips the tests that a system cannot run, except in CI.
package observetest

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/zcvet/zcvet/internal/lab/observe"
)

var probe = sync.OnceValue(func() error {
	_, err := observe.Run(exec.Command("go", "version"), observe.ZeroCopy)
	return err
})

// NeedTracing ends the test unless system calls can be observed here.
func NeedTracing(t testing.TB) {
	t.Helper()
	need(t, probe())
}

// NeedProgram returns the path of a program, or ends the test if it is missing.
func NeedProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	need(t, err)
	return path
}

func need(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("this test must run in CI: %v", err)
	default:
		t.Skip(err)
	}
}
