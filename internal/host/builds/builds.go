// Package builds type-checks changed files in the builds that an analysis does
// not see: with their tests, under other build tags, and for other systems.
package builds

import (
	"bytes"
	"context"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// An Error is one that the change brings to some build.
type Error struct {
	Build string // as in "with GOOS=windows"
	Err   packages.Error
}

func (e *Error) Error() string { return e.Err.Error() }

// Check returns an *Error if the new text of some files breaks a test, or a file of another
// build, that lies beside them or imports them. own has the user's packages, as built with tags.
func Check(ctx context.Context, own []*packages.Package, tags string, changed map[string][]byte) error {
	isChanged := func(p *packages.Package) bool {
		return slices.ContainsFunc(p.GoFiles, func(name string) bool { return changed[name] != nil })
	}
	var imports [][]byte
	for _, p := range own {
		if isChanged(p) {
			imports = append(imports, []byte(strconv.Quote(p.PkgPath)))
		}
	}
	var variants []*variant
	for _, p := range own {
		entries, _ := os.ReadDir(p.Dir) // a new package has no folder yet
		for _, entry := range entries {
			name := filepath.Join(p.Dir, entry.Name())
			if !entry.Type().IsRegular() || filepath.Ext(name) != ".go" || slices.Contains(p.GoFiles, name) {
				continue
			}
			text, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			if isChanged(p) || slices.ContainsFunc(imports, func(path []byte) bool { return bytes.Contains(text, path) }) {
				variants = include(variants, p, name, text, strings.FieldsFunc(tags, func(r rune) bool { return r == ',' }))
			}
		}
	}
	for _, v := range variants {
		if err := v.check(ctx, changed); err != nil {
			return err
		}
	}
	return nil
}

// A variant is a build, and the packages of one module to check in it.
type variant struct {
	build.Context
	root string
	dirs map[string]bool
}

// platforms has a pair for each system and each architecture that a file's name is likely to ask for.
var platforms = strings.Fields(build.Default.GOOS + "/" + build.Default.GOARCH + ` linux/amd64 darwin/arm64 darwin/amd64
	windows/amd64 windows/arm64 freebsd/amd64 netbsd/amd64 openbsd/amd64 dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64
	android/arm64 plan9/amd64 js/wasm wasip1/wasm linux/arm64 linux/arm linux/386 linux/riscv64 linux/ppc64le linux/s390x`)

// maxTags bounds the tags of one file whose combinations are tried.
const maxTags = 8

// include makes sure that some variant has a file of p, if any build does.
func include(variants []*variant, p *packages.Package, name string, text []byte, tags []string) []*variant {
	root := p.Dir
	if p.Module != nil && p.Module.Main {
		root = p.Module.Dir
	}
	has := func(v *variant) bool {
		match, _ := v.MatchFile(filepath.Split(name))
		return match && v.root == root
	}
	if i := slices.IndexFunc(variants, has); i >= 0 {
		variants[i].dirs[p.Dir] = true
		return variants
	}
	own := tagsOf(text)
	for subset := range 1 << min(len(own), maxTags) {
		for _, platform := range platforms {
			v := &variant{Context: build.Default, root: root, dirs: map[string]bool{p.Dir: true}}
			v.GOOS, v.GOARCH, _ = strings.Cut(platform, "/")
			v.CgoEnabled, v.BuildTags = v.CgoEnabled && platform == platforms[0], slices.Clone(tags)
			for i, tag := range own {
				if subset>>i&1 != 0 {
					v.BuildTags = append(v.BuildTags, tag)
				}
			}
			if has(v) {
				return append(variants, v)
			}
		}
	}
	return variants
}

// tagsOf returns the tags that a file's constraint names and a user may set.
func tagsOf(text []byte) (tags []string) {
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			expr.Eval(func(tag string) bool {
				if tag != "ignore" && tag != "cgo" && !strings.HasPrefix(tag, "go1.") {
					tags = append(tags, tag)
				}
				return false
			})
		}
	}
	return tags
}

func (v *variant) String() string {
	switch {
	case v.GOOS+"/"+v.GOARCH != platforms[0]:
		return "for " + v.GOOS + "/" + v.GOARCH
	case len(v.BuildTags) > 0:
		return "with -tags=" + strings.Join(v.BuildTags, ",")
	}
	return "with its tests"
}

// check returns the first error that the build has with the change, and not without.
func (v *variant) check(ctx context.Context, changed map[string][]byte) error {
	after, err := v.errors(ctx, changed)
	if err != nil || len(after) == 0 {
		return err
	}
	before, err := v.errors(ctx, nil)
	if err != nil {
		return err
	}
	for _, e := range after {
		// Lines have moved, so only the messages can be compared.
		if !slices.ContainsFunc(before, func(old packages.Error) bool { return firstLine(old.Msg) == firstLine(e.Msg) }) {
			return &Error{v.String(), e}
		}
	}
	return nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (v *variant) errors(ctx context.Context, overlay map[string][]byte) (all []packages.Error, _ error) {
	config := &packages.Config{
		Context: ctx, Dir: v.root, Tests: true, Overlay: overlay,
		Mode:       packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes,
		BuildFlags: []string{"-tags=" + strings.Join(v.BuildTags, ",")},
		Env:        append(os.Environ(), "GOOS="+v.GOOS, "GOARCH="+v.GOARCH),
		ParseFile: func(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
			f, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
			if f != nil && !v.dirs[filepath.Dir(name)] {
				dropBodies(f)
			}
			return f, err
		},
	}
	loaded, err := packages.Load(config, slices.Sorted(maps.Keys(v.dirs))...)
	for _, p := range loaded {
		all = append(all, p.Errors...)
	}
	return all, err
}

// dropBodies saves checking the code of a dependency, whose errors are of no account here.
func dropBodies(f *ast.File) {
	for _, decl := range f.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			fn.Body = nil
		}
	}
}
