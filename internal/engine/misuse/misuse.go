// Package misuse holds the checks on zero-copy that is done by hand: explicit
// system calls, descriptors, buffers and reused files. Each has a file of its own.
//
// They read the syntax of one package, and are silent when unsure. A package
// that names none of their functions costs one pass over its syntax.
//
// A check starts at a call and asks two sorts of question. Backwards: which
// expressions can an operand come from? Forwards: suppose that the call gives
// one of the results that its manual allows; what happens on each path? In
//
//	fd := int(f.Fd())
//	_, err := unix.Sendfile(out, fd, nil, size)
//	return err
//
// the first shows that fd is a file's, and the second that after a short count
// the function returns nil, with nothing having looked at that count. Package
// syntax answers the first, and a [path] the second.
package misuse

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Package is what is known of the package to check.
type Package struct {
	Fset  *token.FileSet
	Files []*ast.File // without tests
	Info  *types.Info
	Site  func(pos, end token.Pos) stream.Site

	// Copies holds the sightings of each call that copies, by where the call ends.
	Copies map[token.Pos][]*stream.Sighting
}

// A Source is a package's syntax, as the checks take it. It is the [check.Source] of that package.
type Source struct {
	index  *index
	Faults []*load.Fault // so far; a check that has one gives no findings
}

// Read returns the source of a package. After a fault it is that of an empty one.
func Read(pkg *Package) *Source {
	s := &Source{index: newIndex(&Package{Fset: pkg.Fset, Info: pkg.Info})}
	s.guard(func() { s.index = newIndex(pkg) })
	return s
}

func (s *Source) guard(work func()) {
	if fault := load.Guard(token.NoPos, work); fault != nil {
		s.Faults = append(s.Faults, fault)
	}
}

// A Call is an explicit call of sendfile, splice or copy_file_range.
type Call struct {
	At                  ast.Node
	Func, Syscall       string // as in "unix.Splice" and "splice"
	Source, Destination string // the descriptors, as they are written
}

// Calls returns the package's explicit calls.
func (s *Source) Calls() (all []Call) {
	s.guard(func() {
		for _, t := range s.index.transfers() {
			all = append(all, Call{t.call, types.ExprString(t.call.Fun), t.name, types.ExprString(t.in), types.ExprString(t.out)})
		}
	})
	return all
}

// A checker gathers the findings of one check in one package.
type checker struct {
	check.Config
	*index
	name     check.Name
	findings []check.Finding
	pools    map[*types.Var]length // see [checker.pooledLength]
}

// register adds a check, whose findings are those that look reports.
func register(look func(*checker), added check.Check) {
	added.FromSource = func(config check.Config, from check.Source) (findings []check.Finding) {
		source := from.(*Source)
		source.index.spent = 0 // so that no check's findings depend on which others are on
		c := &checker{Config: config, index: source.index, name: added.Name, pools: map[*types.Var]length{}}
		source.guard(func() {
			look(c)
			findings = c.findings
		})
		return findings
	}
	check.Register(added)
}

func (c *checker) report(f check.Finding) {
	f.Check = c.name
	c.findings = append(c.findings, f)
}

func (c *checker) site(n ast.Node) stream.Site { return c.pkg.Site(n.Pos(), n.End()) }

func (c *checker) note(n ast.Node, message string) []check.Note {
	return []check.Note{{At: c.site(n), Message: message}}
}
