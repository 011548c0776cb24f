package rig

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

// Errors in an [Outcome] for a program that never ran.
var (
	ErrBuild    = errors.New("does not build")
	ErrExcluded = errors.New("build constraints exclude it on this toolchain")
)

//go:embed runner.go.tmpl
var runnerSource string

var runnerTemplate = template.Must(template.New("runner").Parse(runnerSource))

// compile builds each program by itself, so that a broken one does not stop
// the rest, and returns why those failed that did.
func (m Module) compile(ctx context.Context, names []string) (map[string]error, error) {
	args := []string{"-e", "-export", "-json=ImportPath,GoFiles,IgnoredGoFiles,Error,DepsErrors"}
	for _, name := range names {
		args = append(args, m.Path+"/"+name)
	}
	out, err := m.goCommand(ctx, "list", args...)
	if err != nil {
		return nil, err
	}
	failed := map[string]error{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg struct {
			ImportPath              string
			GoFiles, IgnoredGoFiles []string
			Error                   *struct{ Err string }
			DepsErrors              []struct{ Err string }
		}
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		switch name := strings.TrimPrefix(pkg.ImportPath, m.Path+"/"); {
		case len(pkg.GoFiles) == 0 && len(pkg.IgnoredGoFiles) > 0:
			failed[name] = ErrExcluded
		case pkg.Error != nil:
			failed[name] = fmt.Errorf("%w: %s", ErrBuild, strings.TrimSpace(pkg.Error.Err))
		case len(pkg.DepsErrors) > 0:
			failed[name] = fmt.Errorf("%w: %s", ErrBuild, strings.TrimSpace(pkg.DepsErrors[0].Err))
		}
	}
	return failed, nil
}

// link writes a runner for the programs into dir, and returns its path.
func (m Module) link(ctx context.Context, dir string, names []string) (string, error) {
	var text bytes.Buffer
	if err := runnerTemplate.Execute(&text, map[string]any{"Module": m.Path, "Programs": names}); err != nil {
		return "", err
	}
	source, runner := filepath.Join(dir, "main.go"), filepath.Join(dir, "runner")
	if err := os.WriteFile(source, text.Bytes(), 0o644); err != nil {
		return "", err
	}
	_, err := m.goCommand(ctx, "build", "-ldflags=-s -w", "-o", runner, source)
	return runner, err
}
