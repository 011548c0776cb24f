package driver

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"reflect"
	"runtime/debug"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine/owner"
)

// A unit is one version of one package.
type unit struct {
	key       key
	origin    origin
	home      owner.Home
	goVersion string
	imports   map[string]*unit

	// Each plan sets these anew.
	meta    *packages.Package
	named   bool // by the query, and so its result is wanted
	unsaved bool // it or a dependency has text that is not on disk

	// The unit's job sets these, before those of its importers start.
	types     *types.Package // nil if it or a dependency has errors
	tokens    []*token.File  // that hold the positions of its types
	mentioned []*unit        // the dependencies that its types refer to, directly or not
	result    *result
	options   string // those of the result

	factsMu sync.Mutex
	facts   map[reflect.Type]analysis.Fact // nil where it has none of that type

	mu     sync.Mutex        // held while an importer waits for a part
	parts  map[string][]byte // of its facts: made, and not yet used
	errors []Error
}

// The names of a unit's entries in the store, beside the parts of its facts.
const (
	typesEntry  = "types"
	resultEntry = "result" // and the options
	packedEntry = "copies" // likewise
)

// finish does a unit's job. As a compiler does, it stops after the first stage
// that fails, and skips the importers of a failure.
func (d *Driver) finish(u *unit, j *job) {
	defer u.contain()
	for _, err := range u.meta.Errors {
		u.errors = append(u.errors, Error{Position: err.Pos, Message: err.Msg})
	}
	if len(u.errors) > 0 {
		return
	}
	for _, imported := range u.imports {
		if imported.types == nil {
			return
		}
	}
	if u.meta.PkgPath == "unsafe" {
		u.types = types.Unsafe
		return
	}

	var export []byte
	cached := false
	if j.types {
		export, cached = d.cache.get(u.key, typesEntry)
	}
	if j.result || !cached {
		r := d.checkFirst(u, j)
		if r == nil {
			return
		}
		if j.result {
			r.makeResult()
		}
		if j.result && j.types {
			r.shareMemos()
		}
		// What no importer needs now may be of use to the next run.
		isStored := d.cache != nil && !u.unsaved
		mayBeImported := j.types || isStored && u.meta.Name != "main"
		hasBodies := r.info != nil
		if mayBeImported && hasBodies && u.origin != std {
			r.makeParts()
		}
		if mayBeImported && !cached {
			export = r.export()
		}
	}
	if j.types && len(u.errors) == 0 {
		d.readTypes(u, export)
	}
}

// loadResult reports whether u has its result, from an earlier call or from the cache.
func (d *Driver) loadResult(u *unit) bool {
	if u.origin == std {
		u.result = new(result) // it is modelled, not analysed
		return true
	}
	if u.result != nil && u.options == d.options {
		return true
	}
	data, ok := d.cache.get(u.key, resultEntry+d.options)
	return ok && u.readResult(data, d.options) == nil
}

// loadPacked is loadResult for a result that fixes are to be planned from.
func (d *Driver) loadPacked(u *unit) bool {
	ok := d.loadResult(u)
	if ok && u.result.HasCopies && u.result.packed == nil {
		u.result.packed, ok = d.cache.get(u.key, packedEntry+d.options)
	}
	return ok
}

func (u *unit) readResult(data []byte, options string) error {
	res := new(result)
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(res)
	if err == nil {
		u.result, u.options = res, options
	}
	return err
}

// contain turns a panic into an error of the unit. It must be deferred.
func (u *unit) contain() {
	if p := recover(); p != nil {
		u.fail(fmt.Errorf("internal error in package %s: %v\n%s", u.meta.PkgPath, p, debug.Stack()))
	}
}

func (u *unit) fail(err error) {
	switch err := err.(type) {
	case scanner.ErrorList:
		for _, e := range err {
			u.errors = append(u.errors, Error{Position: e.Pos.String(), Message: e.Msg})
		}
	case types.Error:
		u.errors = append(u.errors, Error{Position: err.Fset.Position(err.Pos).String(), Message: err.Msg})
	default:
		u.errors = append(u.errors, Error{Message: err.Error(), Internal: true})
	}
}
