package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// A scope is the folder in which a query runs, and the modules around it.
type scope struct {
	dir       string
	module    string   // the root of the one that holds dir, if any
	workspace []string // the roots of those that its go.work uses
}

func scopeOf(ctx context.Context, q driver.Query) (scope, error) {
	dir, err := filepath.Abs(q.Dir)
	if err != nil {
		return scope{}, err
	}
	env, err := goenv.Read(ctx, dir)
	return scope{dir, goenv.ModuleRoot(dir), env.WorkModules()}, err
}

// everything returns the patterns for the whole workspace, or else the whole module.
// The pattern "work" would do, but for toolchains before Go 1.25.
func (s scope) everything() []string {
	switch {
	case len(s.workspace) > 0:
	case s.module == s.dir:
		return []string{"./..."}
	default:
		return []string{filepath.Join(s.module, "...")}
	}
	var patterns []string
	for _, root := range s.workspace {
		patterns = append(patterns, filepath.Join(root, "..."))
	}
	return patterns
}

// leftOut says which modules of the workspace ./... misses, or returns "". It
// stops at every other go.mod, even that of a module in a folder below.
func (s scope) leftOut() string {
	var missed []string
	for _, root := range s.workspace {
		if root != s.module {
			missed = append(missed, display.View{Dir: s.dir}.Path(root))
		}
	}
	if len(missed) == 0 {
		return ""
	}
	const mostNamed = 4
	count := display.Count(len(missed), "module", "modules")
	if len(missed) > mostNamed {
		missed = append(missed[:mostNamed-1], "and more")
	}
	names := strings.Join(missed, ", ")
	return fmt.Sprintf("./... leaves out %s of the workspace (%s); with no pattern, zcvet checks them all", count, names)
}

// completeQuery gives a query with no pattern those for everything, and warns of one that only looks like everything.
func (c console) completeQuery(ctx context.Context, q driver.Query) (driver.Query, error) {
	isTree := slices.Equal(q.Patterns, []string{"./..."})
	if len(q.Patterns) > 0 && !isTree {
		return q, nil
	}
	s, err := scopeOf(ctx, q)
	switch {
	case err != nil:
		return q, err
	case !isTree && s.module == "" && len(s.workspace) == 0:
		return q, fmt.Errorf("there is no go.mod or go.work here or above; run zcvet in a module, or name some packages\n%s", seeHelp)
	case !isTree:
		q.Patterns = s.everything()
	case s.leftOut() != "":
		c.printError("zcvet: warning: " + s.leftOut())
	}
	return q, nil
}
