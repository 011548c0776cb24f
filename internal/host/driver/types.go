package driver

import (
	"bytes"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/zcvet/zcvet/internal/host/goenv"
)

// export returns the package's types as export data, and stores them.
func (r *run) export() []byte {
	var buf bytes.Buffer
	if err := gcexportdata.Write(&buf, r.fset, shallow(r.pkg)); err != nil {
		r.fail(err)
	}
	if len(r.errors) == 0 {
		r.driver.save(r.unit, typesEntry, buf.Bytes())
	}
	return buf.Bytes()
}

// readTypes decodes export data. That only names the types of the dependencies,
// which are all complete by now.
func (d *Driver) readTypes(u *unit, export []byte) {
	visible := u.visible()
	known := make(map[string]*types.Package, len(visible)+1)
	for path, dep := range visible {
		known[path] = dep.types
	}
	pkg, tokens, err := d.decode(export, known, u.meta.PkgPath)
	if err != nil {
		u.fail(err)
		return
	}
	mentioned := map[*unit]bool{}
	for _, p := range pkg.Imports() {
		if dep := visible[p.Path()]; dep != nil && !mentioned[dep] {
			mentioned[dep] = true
			for _, below := range dep.mentioned {
				mentioned[below] = true
			}
		}
	}
	u.mentioned = slices.Collect(maps.Keys(mentioned))
	// Export data knows only the lines that it refers to. A finding may lie on any.
	for _, f := range tokens {
		if slices.ContainsFunc(d.folders, func(dir string) bool { return goenv.Within(dir, f.Name()) }) {
			if text, err := d.read(f.Name()); err == nil && len(text) == f.Size() {
				f.SetLinesForContent(text)
			}
		}
	}
	u.types, u.tokens = pkg, tokens
}

// decode gives the package positions that no other has.
func (d *Driver) decode(export []byte, known map[string]*types.Package, path string) (*types.Package, []*token.File, error) {
	d.baseMu.Lock()
	defer d.baseMu.Unlock()
	fset := token.NewFileSet()
	fset.RemoveFile(fset.AddFile("", -1, d.base))
	pkg, err := gcexportdata.Read(bytes.NewReader(export), fset, known, path)
	d.base = fset.Base()
	return pkg, slices.Collect(fset.Iterate), err
}

// visible returns, by path, the units whose objects the source of u can come by.
func (u *unit) visible() map[string]*unit {
	units := map[string]*unit{}
	for _, imported := range u.imports {
		units[imported.meta.PkgPath] = imported
		for _, dep := range imported.mentioned {
			units[dep.meta.PkgPath] = dep
		}
	}
	return units
}

// fileSet returns a FileSet to check u in. A shared one would show the analyzer
// whatever else was being checked at the time.
func (u *unit) fileSet() *token.FileSet {
	fset := token.NewFileSet()
	for _, dep := range u.visible() {
		fset.AddExistingFiles(dep.tokens...)
	}
	return fset
}
