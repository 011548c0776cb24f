// Package rig builds the programs of a module into one runner, and runs each
// among loopback peers while the observer watches.
//
// A program is a package with a file case.go and a function
//
//	func Run(e rig.Env) error
//
// where rig is the module's own copy of [Env]. To judge a change to programs,
// [Module.Copy] the module, edit the copy, [Module.Run] both, and [Compare].
package rig

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/zcvet/zcvet/internal/engine/fix/bundle"
)

// MainFile is the file that marks a package as a program.
const MainFile = "case.go"

//go:embed env.go
var envSource []byte

// A Module is a Go module that holds programs. A program's name is its folder,
// relative to Dir and with slashes.
type Module struct {
	Dir  string
	Path string // as in go.mod

	Toolchain   string // builds the programs, such as "go1.22.12"; empty means the go on PATH
	PayloadSize int    // zero means [DefaultPayloadSize]
}

// Open returns the module in dir.
func Open(dir string) (Module, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Module{}, err
	}
	gomod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return Module{}, err
	}
	return Module{Dir: dir, Path: modfile.ModulePath(gomod)}, nil
}

// Create makes a module in dir that holds only the package rig, and that Go
// 1.22 can build.
func Create(dir, modulePath string) (Module, error) {
	err := Module{Dir: dir}.Write(map[string][]byte{
		"go.mod":     fmt.Appendf(nil, "module %s\n\ngo 1.22\n", modulePath),
		"rig/rig.go": envSource,
	})
	if err != nil {
		return Module{}, err
	}
	return Open(dir)
}

// AddZeroCopy gives the module its own internal/zerocopy, as zcvet -fix would.
func (m Module) AddZeroCopy() error {
	files, err := bundle.Sync(m.Dir, os.ReadFile)
	if err != nil {
		return err
	}
	all := map[string][]byte{}
	for _, f := range files {
		all[bundle.Dir+"/"+filepath.Base(f.Path)] = f.New
	}
	return m.Write(all)
}

// Write adds or replaces files, which are named relative to the module.
func (m Module) Write(files map[string][]byte) error {
	for name, text := range files {
		name = filepath.Join(m.Dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Copy copies the module into dir, which must be empty or absent.
func (m Module) Copy(dir string) (Module, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(m.Dir))
	}
	m.Dir = dir
	return m, err
}

// Programs returns the names of all the module's programs, in order.
func (m Module) Programs() ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(m.Dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Base(name) == MainFile {
			names = append(names, path.Dir(name))
		}
		return err
	})
	return names, err
}

// goCommand runs the module's toolchain and returns its output.
func (m Module) goCommand(ctx context.Context, verb string, args ...string) ([]byte, error) {
	// -trimpath lets copies of a module share the build cache. The programs
	// run once, so optimising them would take longer than it saves.
	flags := []string{verb, "-trimpath", "-buildvcs=false", "-gcflags=" + m.Path + "/...=-N -l -dwarf=false"}
	cmd := exec.CommandContext(ctx, "go", append(flags, args...)...)
	cmd.Dir = m.Dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=", "CGO_ENABLED=0")
	if m.Toolchain != "" {
		cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+m.Toolchain, "GOROOT=")
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", verb, err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}
