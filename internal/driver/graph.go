package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/goenv"
)

// A Query names packages as a command line does.
type Query struct {
	Dir      string // where the go command runs; empty for the working folder
	Patterns []string
	Tags     string // comma-separated build tags
}

// A Graph is what the go command knows of some packages and their
// dependencies: names, files and imports. Test files are left out, since zcvet
// reports nothing in them.
type Graph struct {
	env   goenv.Env
	roots []*packages.Package
	all   []*packages.Package // dependencies first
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
	cfg := &packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles |
			packages.NeedImports | packages.NeedDeps | packages.NeedModule | packages.NeedTypesSizes,
		Context: ctx,
		Dir:     q.Dir,
		Overlay: files,
	}
	if q.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + q.Tags}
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
	g := &Graph{env: env, roots: roots}
	packages.Visit(roots, nil, func(p *packages.Package) { g.all = append(g.all, p) })
	return g, nil
}

// goVersion returns the language version to check p with. For the standard
// library that is the toolchain's, which is how the analyzer learns it.
func (g *Graph) goVersion(p *packages.Package) string {
	if p.Module != nil && p.Module.GoVersion != "" {
		return "go" + p.Module.GoVersion
	}
	return goenv.Language(g.env.GOVERSION)
}
