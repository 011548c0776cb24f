// Package goenv asks the go command about its environment, and tells whether
// this program can read that toolchain's source.
package goenv

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// An Env is the go command's settings in one folder.
type Env struct {
	GOVERSION   string
	GOFLAGS     string
	GOROOT      string
	GOMODCACHE  string
	GOMOD       string
	GOWORK      string
	GOARCH      string
	CGO_ENABLED string
}

// Read runs "go env" in dir, or in the working folder if dir is empty.
func Read(ctx context.Context, dir string) (Env, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "-json",
		"GOVERSION", "GOFLAGS", "GOROOT", "GOMODCACHE", "GOMOD", "GOWORK", "GOARCH", "CGO_ENABLED")
	cmd.Dir = dir
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return Env{}, fmt.Errorf("go env: %s", strings.TrimSpace(err.Error()+"\n"+stderr.String()))
	}
	var env Env
	if err := json.Unmarshal(out, &env); err != nil {
		return Env{}, fmt.Errorf("go env: %w", err)
	}
	return env, nil
}

// ReadOnly reports whether path is in the toolchain or the module cache, where
// nothing is edited.
func (e Env) ReadOnly(path string) bool {
	return Within(e.GOROOT, path) || Within(e.GOMODCACHE, path)
}

// InToolchain reports whether dir is in the toolchain's source.
func (e Env) InToolchain(dir string) bool { return Within(filepath.Join(e.GOROOT, "src"), dir) }

// Switched reports whether the go command hands its work to a toolchain that it
// downloaded.
func (e Env) Switched() bool { return Within(e.GOMODCACHE, e.GOROOT) }

// Within reports whether path is dir, or lies below it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	endsAtAName := rest == "" || rest[0] == filepath.Separator // /a/bc is not within /a/b
	return ok && dir != "" && endsAtAName
}
