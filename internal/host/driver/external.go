package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/host/goenv"
)

// locate gives a package its folder and its module. The protocol of an external
// GOPACKAGESDRIVER, such as Bazel's, has neither, so they come from where its files lie.
func (g *Graph) locate(p *packages.Package) {
	p.Dir = filepath.Dir(p.GoFiles[0])
	if p.Module != nil || g.isStd(p) {
		return
	}
	switch vendor, isVendored := strings.CutSuffix(p.Dir, filepath.FromSlash("/vendor/"+p.PkgPath)); {
	case isVendored:
		p.Module = vendoredModule(filepath.Join(vendor, "vendor", "modules.txt"), p.PkgPath)
	case goenv.Within(g.env.GOMODCACHE, p.Dir):
		p.Module = cachedModule(g.env.GOMODCACHE, p.Dir)
	default:
		p.Module = g.localModule(goenv.ModuleRoot(p.Dir))
	}
}

// vendoredModule finds a package in a modules.txt, where it follows such lines as these:
//
//	# example.com/kit v1.0.0
//	## explicit; go 1.22
func vendoredModule(list, pkg string) *packages.Module {
	text, _ := os.ReadFile(list) // under GOPATH there is none
	var m *packages.Module
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); {
		case len(words) == 1 && words[0] == pkg:
			return m
		case len(words) < 3:
		case words[0] == "#":
			m = &packages.Module{Path: words[1], Version: words[2]}
		case m != nil && words[len(words)-2] == "go":
			m.GoVersion = words[len(words)-1]
		}
	}
	return nil
}

// cachedModule returns the module of a folder that is named CACHE/PATH@VERSION/PACKAGE.
func cachedModule(cache, dir string) *packages.Module {
	escaped, rest, _ := strings.Cut(filepath.ToSlash(dir[len(cache)+1:]), "@")
	version, _, _ := strings.Cut(rest, "/")
	m := readModule(filepath.Join(cache, escaped+"@"+version))
	if m.Path == "" { // it is older than go.mod
		m.Path, _ = gomodule.UnescapePath(escaped)
	}
	m.Version = version
	return m
}

// localModule returns the module at root, which may be "" for none.
func (g *Graph) localModule(root string) *packages.Module {
	if root == "" {
		return nil
	}
	m := readModule(root)
	m.Main = m.GoMod == g.env.GOMOD || slices.Contains(g.env.WorkModules(), root)
	if !m.Main {
		m.Version = "v0.0.0" // only a main module has none
	}
	return m
}

func readModule(root string) *packages.Module {
	m := &packages.Module{Dir: root, GoMod: filepath.Join(root, "go.mod")}
	text, _ := os.ReadFile(m.GoMod)
	m.Path = modfile.ModulePath(text)
	if file, err := modfile.ParseLax(m.GoMod, text, nil); err == nil && file.Go != nil {
		m.GoVersion = file.Go.Version
	}
	return m
}
