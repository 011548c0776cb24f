package driver

import (
	"bytes"
	"encoding/gob"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A deferrable is a fact that can be passed on before its package is read. It
// comes in named parts, which are made and stored apart. Any other fact is one
// part, which is made as soon as an importer asks for the fact.
type deferrable interface {
	Parts() map[string]func() ([]byte, error)
	Defer(path string, h ir.Header, imports []any, load func(part string) []byte)
	Inherit(exported any)
	Std(toolchain string)
}

// wholeFact names the one part of a fact that is not deferrable.
const wholeFact = ""

// importFact gives the facts of the package and of its direct imports, which is
// all that go vet is sure to deliver.
func (r *run) importFact(pkg *types.Package, into analysis.Fact) bool {
	var fact analysis.Fact
	if pkg == r.pkg {
		fact = r.exported[reflect.TypeOf(into)]
	}
	for _, imported := range r.imports {
		if imported.types == pkg {
			fact = r.driver.fact(imported, reflect.TypeOf(into))
		}
	}
	if fact != nil {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	}
	return fact != nil
}

// fact returns the unit's fact of a type, or nil.
func (d *Driver) fact(u *unit, kind reflect.Type) analysis.Fact {
	u.factsMu.Lock()
	defer u.factsMu.Unlock()
	fact, ok := u.facts[kind]
	if !ok {
		if u.facts == nil {
			u.facts = map[reflect.Type]analysis.Fact{}
		}
		fact = d.newFact(u, kind)
		u.facts[kind] = fact
	}
	return fact
}

func (d *Driver) newFact(u *unit, kind reflect.Type) analysis.Fact {
	fact := reflect.New(kind.Elem()).Interface().(analysis.Fact)
	switch lazy, ok := fact.(deferrable); {
	case ok && u.origin == std:
		lazy.Std(u.goVersion)
	case ok:
		var imports []any
		for _, path := range slices.Sorted(maps.Keys(u.imports)) {
			imports = append(imports, d.fact(u.imports[path], kind))
		}
		load := func(part string) []byte { return d.part(u, partEntry(kind, part)) }
		lazy.Defer(u.meta.PkgPath, ir.Header{Module: module(u.meta).Path, Home: u.home, Funcs: d.funcs(u)}, imports, load)
	case u.origin == std:
		return nil
	default:
		data := d.part(u, partEntry(kind, wholeFact))
		if len(data) == 0 {
			return nil
		}
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(fact); err != nil {
			panic(err) // this build wrote it
		}
	}
	return fact
}

// shareMemos passes on what the run has worked out, which an importer would else work out again.
func (r *run) shareMemos() {
	for kind, exported := range r.exported {
		if _, ok := exported.(deferrable); ok {
			r.driver.fact(r.unit, kind).(deferrable).Inherit(exported)
		}
	}
}

func partEntry(kind reflect.Type, part string) string { return "fact " + kind.String() + " " + part }

// part returns a part of a unit's facts, or nil if it has none. If it must be
// made, the importer that asks does the work, on the processor that it holds.
func (d *Driver) part(u *unit, name string) []byte {
	u.mu.Lock()
	defer u.mu.Unlock()
	if _, made := u.parts[name]; !made {
		if data, ok := d.cache.get(u.key, name); ok {
			return data
		}
		d.checkAgain(u)
	}
	if len(u.errors) > 0 {
		d.tainted.Store(true) // importers go on with no summary, until collect drops them
	}
	defer delete(u.parts, name)
	return u.parts[name]
}

// checkAgain makes the parts of a unit's facts. Keeping its syntax in case of this
// would cost more memory than all the rest.
func (d *Driver) checkAgain(u *unit) {
	defer u.contain()
	if len(u.errors) > 0 {
		return
	}
	if r := d.checkWhole(u); r != nil {
		r.makeParts()
	}
}

// makeParts runs the analyzers that make facts, and encodes each part of those.
func (r *run) makeParts() {
	r.parts = map[string][]byte{}
	for _, a := range factMakers(r.driver.analyzer) {
		if !r.apply(a, discard) {
			return
		}
		for _, example := range a.FactTypes {
			kind := reflect.TypeOf(example)
			for part, encode := range encoders(r.exported[kind]) {
				data, err := encode()
				if err != nil {
					r.fail(err)
					return
				}
				r.parts[partEntry(kind, part)] = data
				r.driver.save(r.unit, partEntry(kind, part), data)
			}
		}
	}
}

func encoders(fact analysis.Fact) map[string]func() ([]byte, error) {
	if lazy, ok := fact.(deferrable); ok {
		return lazy.Parts()
	}
	return map[string]func() ([]byte, error){wholeFact: func() ([]byte, error) {
		if fact == nil {
			return nil, nil
		}
		var buf bytes.Buffer
		err := gob.NewEncoder(&buf).Encode(fact)
		return buf.Bytes(), err
	}}
}

// factMakers returns those of a and of what it requires that have facts.
func factMakers(a *analysis.Analyzer) []*analysis.Analyzer {
	var makers []*analysis.Analyzer
	for _, required := range a.Requires {
		for _, maker := range factMakers(required) {
			if !slices.Contains(makers, maker) {
				makers = append(makers, maker)
			}
		}
	}
	if len(a.FactTypes) > 0 {
		makers = append(makers, a)
	}
	return makers
}
