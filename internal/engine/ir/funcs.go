package ir

import (
	"iter"
	"slices"
	"strings"
	"sync"
)

// Link sets the back pointers that an encoding leaves out.
func (u *Unit) Link() {
	u.byName = make(map[string]*Func, len(u.Funcs))
	for _, f := range u.Funcs {
		f.unit, u.byName[f.Name] = u, f
	}
	u.users = sync.OnceValue(u.findUsers)
	for _, t := range u.Types {
		t.unit = u
	}
	for _, f := range u.Fields {
		f.unit = u
	}
}

func (u *Unit) findUsers() map[string][]*Func {
	users := map[string][]*Func{}
	for _, f := range u.Funcs {
		for in := range f.Instrs() {
			namesFunc := in.Op == Call || in.Op == Closure || in.Op == Bind
			if namesFunc && in.Ref.Pkg == u.Path {
				users[in.Ref.Name] = append(users[in.Ref.Name], f)
			}
		}
	}
	return users
}

// Users returns the functions of f's package that call it, or make a closure or a method value of it.
func (f *Func) Users() []*Func { return f.unit.users()[f.Name] }

// Func returns the function of that name, or nil.
func (u *Unit) Func(name string) *Func { return u.byName[name] }

// Size returns the number of the function's instructions and blocks.
func (f *Func) Size() int {
	n := len(f.Blocks)
	for i := range f.Blocks {
		n += len(f.Blocks[i].Instrs)
	}
	return n
}

// Instrs returns the function's instructions, in the order of its blocks.
func (f *Func) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range f.Blocks {
			for i := range b.Instrs {
				if !yield(&b.Instrs[i]) {
					return
				}
			}
		}
	}
}

// IsInit reports whether f initializes its package's variables, or is declared as func init.
func (f *Func) IsInit() bool {
	if f == nil || f.Literal {
		return false
	}
	return f.Name == "init" || strings.HasPrefix(f.Name, "init#")
}

// IsMethod reports whether the first parameter of f is a receiver.
func (f *Func) IsMethod() bool { return !f.Literal && strings.Contains(f.Name, ".") }

// HasPin reports whether f, or a statement in it, has a //zcvet:require.
func (f *Func) HasPin() bool {
	for in := range f.Instrs() {
		if in.Flags&Required != 0 {
			return true
		}
	}
	return f.Require != 0
}

// HasPin reports whether any function of u has one.
func (u *Unit) HasPin() bool { return slices.ContainsFunc(u.Funcs, (*Func).HasPin) }

// Unit returns the unit whose tables the function refers to.
func (f *Func) Unit() *Unit { return f.unit }
