package driver

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// A key is a hash of everything that a unit's types and facts depend on, but
// for zcvet's own build, which the store adds.
type key [sha256.Size]byte

func (d *Driver) hash(u *unit, g *Graph, inputs []string) key {
	h := sha256.New()
	p, m := u.meta, *module(u.meta)
	m.Replace = nil // an address; the files' names and the home cover what it says
	fmt.Fprintf(h, "%q %q %q %q %q %d %v %q\n", g.env.GOVERSION, u.goVersion, p.ID, p.PkgPath, p.Name, u.origin, p.TypesSizes, p.Errors)
	fmt.Fprintf(h, "%#v %#v %q %q %q\n", m, u.home, p.GoFiles, p.CompiledGoFiles, p.OtherFiles)
	for _, path := range inputs {
		fmt.Fprintf(h, "%q %x\n", path, d.digests[path].sum)
	}
	for _, path := range slices.Sorted(maps.Keys(u.imports)) {
		fmt.Fprintf(h, "%q %x\n", path, u.imports[path].key)
	}
	return key(h.Sum(nil))
}

// flagValues returns the analyzer's options, which a result depends on too.
// Its Doc counts as one, since that tells apart the variants that share a name.
func flagValues(a *analysis.Analyzer) string {
	var b strings.Builder
	b.WriteString(a.Doc)
	a.Flags.VisitAll(func(f *flag.Flag) { fmt.Fprintf(&b, " %s=%q", f.Name, f.Value) })
	return b.String()
}

// A digest stands for the text of a file.
type digest struct {
	sum     [sha256.Size]byte // zero if it cannot be read
	size    int
	funcs   int    // how many it declares, if it is laid out as gofmt does
	stamp   string // spares a long-lived driver from reading it again
	unsaved bool   // the disk has other text
}

func digestOf(text []byte) digest {
	return digest{sum: sha256.Sum256(text), size: len(text), funcs: bytes.Count(text, []byte("\nfunc "))}
}

// funcs counts the functions of a unit without parsing it.
func (d *Driver) funcs(u *unit) (n int) {
	for _, path := range u.meta.CompiledGoFiles {
		n += d.digests[path].funcs
	}
	return n
}

// survey brings the digests up to date, and returns the files that count for each package.
func (d *Driver) survey(graphs []*Graph) map[*packages.Package][]string {
	inputs := map[*packages.Package][]string{}
	digests := map[string]digest{}
	var stale []string
	for _, g := range graphs {
		for _, p := range g.all {
			inputs[p] = p.CompiledGoFiles
			if g.origin(p) == own || slices.Contains(g.roots, p) {
				inputs[p] = slices.Concat(p.CompiledGoFiles, neighbours(p))
			}
			for _, path := range inputs[p] {
				stamp := "fixed"
				if !g.env.ReadOnly(p.Dir) {
					stamp = d.files.stamp(path)
				}
				// Saving a file changes no stamp of its overlay.
				old, ok := d.digests[path]
				if !ok || old.stamp != stamp || old.unsaved {
					old, stale = digest{stamp: stamp}, append(stale, path)
				}
				digests[path] = old
			}
		}
	}
	for i, fresh := range d.files.digests(stale) {
		fresh.stamp = digests[stale[i]].stamp
		digests[stale[i]] = fresh
	}
	d.digests = digests
	return inputs
}

// neighbours returns the other Go files in a package's folder: its tests, and the
// files of other builds. The analyzer reads them, so that no fix breaks them.
func neighbours(p *packages.Package) []string {
	entries, _ := os.ReadDir(p.Dir) // a folder that is gone has no files
	var paths []string
	for _, e := range entries {
		path, hidden := filepath.Join(p.Dir, e.Name()), strings.ContainsAny(e.Name()[:1], "._")
		if filepath.Ext(path) == ".go" && !hidden && !slices.Contains(p.CompiledGoFiles, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// digests hashes the files in parallel.
func (o Overlay) digests(paths []string) []digest {
	all := make([]digest, len(paths))
	var wg sync.WaitGroup
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			var buf bytes.Buffer
			for i := int(next.Add(1) - 1); i < len(paths); i = int(next.Add(1) - 1) {
				if buf.Reset(); readInto(&buf, paths[i]) == nil {
					all[i] = digestOf(buf.Bytes())
				}
				if text, ok := o[paths[i]]; ok {
					saved := all[i].sum
					all[i] = digestOf(text)
					all[i].unsaved = all[i].sum != saved
				}
			}
		})
	}
	wg.Wait()
	return all
}

func readInto(w io.ReaderFrom, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = w.ReadFrom(f)
	return err
}

// read returns the text of a file, and sees that it is the text that was hashed.
func (d *Driver) read(path string) ([]byte, error) {
	text, err := d.files.ReadFile(path)
	if err != nil || sha256.Sum256(text) != d.digests[path].sum {
		d.tainted.Store(true)
	}
	return text, err
}
