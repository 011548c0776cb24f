package driver

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine/owner"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// A Query names packages as a command line does.
type Query struct {
	Dir       string // where the go command runs; empty for the working folder
	Patterns  []string
	Tags      string // comma-separated build tags
	Workspace bool   // also name every package of the modules that go.work uses
}

// A Graph is what the go command knows of some packages and their
// dependencies: names, files and imports. Test files are left out, since zcvet
// reports nothing in them.
type Graph struct {
	Unmatched []string // the patterns that matched no package

	query Query
	env   goenv.Env
	roots []*packages.Package
	all   []*packages.Package // dependencies first

	replaced Overlay // by an -overlay in GOFLAGS
	homes    map[*packages.Package]owner.Home
	mains    []owner.Home // of the main modules
}

// List runs the go command.
func List(ctx context.Context, q Query, files Overlay) (*Graph, error) {
	env, err := goenv.Read(ctx, q.Dir)
	if err != nil {
		return nil, err
	}
	if err := goenv.Self().CanRead(env.GOVERSION); err != nil {
		return nil, err
	}
	replaced, err := env.Overlay(q.Dir)
	if err != nil {
		return nil, err
	}
	if q.Workspace {
		for _, dir := range env.WorkModules() {
			q.Patterns = append(slices.Clip(q.Patterns), filepath.Join(dir, "..."))
		}
	}
	cfg := &packages.Config{
		Mode:    packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Context: ctx,
		Dir:     q.Dir,
		Overlay: files.over(replaced),
	}
	// Only cgo makes the compiled files differ, and asking for them doubles the go command's time.
	cgo := env.CGO_ENABLED != "0"
	if cgo {
		cfg.Mode |= packages.NeedCompiledGoFiles
	}
	if q.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + strings.Join(strings.Fields(q.Tags), ",")}
	}
	roots, err := packages.Load(cfg, q.Patterns...)
	if err != nil {
		if _, stderr, ok := strings.Cut(err.Error(), ": stderr: "); ok {
			err = errors.New(stderr) // the go command's own words are enough
		}
		return nil, err
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s matched no packages", strings.Join(q.Patterns, " "))
	}
	g := &Graph{query: q, env: env, roots: roots, replaced: replaced}
	if len(q.Patterns) > 1 && !q.Workspace {
		g.Unmatched = unmatched(cfg, q.Patterns)
	}
	for p := range packages.Postorder(roots) {
		if !cgo {
			p.CompiledGoFiles = p.GoFiles
		}
		if p.Dir == "" && len(p.GoFiles) > 0 {
			g.locate(p)
		}
		p.TypesSizes = types.SizesFor("gc", env.GOARCH)
		g.all = append(g.all, p)
	}
	g.findHomes()
	return g, nil
}

// unmatched returns the patterns that the go command warns of, which
// packages.Load keeps to itself. Only a wildcard can match nothing.
func unmatched(cfg *packages.Config, patterns []string) []string {
	wild := slices.DeleteFunc(slices.Clone(patterns), func(p string) bool { return !strings.Contains(p, "...") })
	if len(wild) == 0 {
		return nil
	}
	args := slices.Concat([]string{"list", "-e", "-find", "-json=Name"}, cfg.BuildFlags, []string{"--"}, wild)
	cmd := exec.CommandContext(cfg.Context, "go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = cfg.Dir, &stderr
	_ = cmd.Run() // the load has reported any error
	var found []string
	for _, m := range noMatch.FindAllStringSubmatch(stderr.String(), -1) {
		if pattern, err := strconv.Unquote(m[1]); err == nil {
			found = append(found, pattern)
		}
	}
	return found
}

var noMatch = regexp.MustCompile(`(?m)^go: warning: (".*") matched no packages`)

// goVersion returns the language version to check p with. For the standard
// library that is the toolchain's, which is how the analyzer learns it.
func (g *Graph) goVersion(p *packages.Package) string {
	if p.Module != nil && p.Module.GoVersion != "" {
		return "go" + p.Module.GoVersion
	}
	return goenv.Language(g.env.GOVERSION)
}
