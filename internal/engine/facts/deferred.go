package facts

import "github.com/zcvet/zcvet/internal/engine/ir"

// zcvet's own driver finds the methods in this file by an interface. With them it
// stores the parts of a summary apart, and reads no source until one is needed.

// A part is a lazy field of a Package.
type part interface {
	encode() ([]byte, error)
	from(load func() []byte)
}

func (p *Package) parts() map[string]part {
	return map[string]part{"index": p.Index, "unit": p.Unit}
}

// Parts returns, by name, a function that makes and encodes each part of the
// package's own summary.
func (f *Fact) Parts() map[string]func() ([]byte, error) {
	encoders := map[string]func() ([]byte, error){}
	if n := len(f.Packages); n > 0 {
		for name, part := range f.Packages[n-1].parts() {
			encoders[name] = part.encode
		}
	}
	return encoders
}

// Defer makes f the fact of a package that has not been read, from the facts of
// its imports. On the first use of a part, load must return its encoding.
func (f *Fact) Defer(path string, h ir.Header, imports []any, load func(part string) []byte) {
	imported := make([]*Fact, len(imports))
	for i, fact := range imports {
		imported[i] = fact.(*Fact)
	}
	p := Merge(imported).With(path, h, nil, nil)
	for name, part := range p.own.parts() {
		part.from(func() []byte { return load(name) })
	}
	*f = p.Fact
}

// Inherit gives a deferred fact what a pass has already worked out about its package, whose fact that was.
// That pass must have ended.
func (f *Fact) Inherit(exported any) {
	from := exported.(*Fact)
	if len(from.Packages) == 0 {
		return
	}
	own, memo := f.Packages[len(f.Packages)-1], from.Packages[len(from.Packages)-1].memo
	if memo != nil {
		own.once.Do(func() { own.memo = memo })
	}
}

// Std makes f the fact of a package of the standard library, which has no summary.
func (f *Fact) Std(toolchain string) { *f = Fact{Format: Format, Toolchain: toolchain} }
