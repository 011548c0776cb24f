package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// global returns the cell of a package variable.
func (m *Machine) global(field *ir.Field) *Cell {
	name := ir.Ref{Pkg: field.Owner.Pkg, Name: field.Name}
	c := m.globals[name]
	if c == nil {
		c = m.newCell(m.variable(name), Origin{})
		c.Field, c.born, c.path = field, beforeRun, cond.Always
		m.globals[name] = c
		if m.Strict {
			c.escape = ir.Shared
		}
	}
	return c
}

// initialize runs the initializer that alone sets c, if c is a package variable that holds a function or an
// interface. The graph could say which function or type that is, but not what this one value has captured or holds:
//
//	var quiet, counted = middleware(false), middleware(true)
func (m *Machine) initialize(c *Cell) {
	initializer := m.soleInitializer(c)
	isBusy := m.Watcher != nil || m.initializing
	if initializer == nil || isBusy || !m.Host.Follows(initializer) {
		return
	}
	path, uncalled := m.Path, len(m.uncalled)
	m.Path, m.initializing = cond.Always, true
	defer func() { m.Path, m.initializing, m.uncalled = path, false, m.uncalled[:uncalled] }()
	c.setOnce = true
	m.Run(new(Site), initializer, nil)
	for _, o := range c.content { // any code may have used it since
		m.Age(o.Atom)
	}
	m.Yield()
}

// soleInitializer returns the function for [Machine.initialize], or nil if c is no such variable or has its value.
func (m *Machine) soleInitializer(c *Cell) *ir.Func {
	f := c.Field
	if f == nil {
		return nil
	}
	if class := f.TypeOf().Class; class != ir.Signature && class != ir.Interface {
		return nil
	}
	if m.globals[ir.Ref{Pkg: f.Owner.Pkg, Name: f.Name}] != c || !c.content.Any(needsAnswer) {
		return nil
	}
	if stores := m.Graph.Stores(f); len(stores) == 1 && stores[0].Func.IsInit() {
		return stores[0].Func
	}
	return nil
}

// variable returns what a package variable holds before the run stores to it.
func (m *Machine) variable(name ir.Ref) Value {
	if _, ok := known.Variables[name]; ok {
		return m.Standard(name)
	}
	return unknown(Provenance{Why: "the variable " + name.Name + " is set out of sight"})
}
