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
// the function returns nil, with nothing having looked at that count. See [path].
package misuse

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Package is what is known of the package to check.
type Package struct {
	Fset  *token.FileSet
	Files []*ast.File // without tests
	Info  *types.Info

	// Copies holds the sightings of each call that copies, by where the call ends.
	Copies map[token.Pos][]*stream.Sighting
}

// A Finding is one fault.
type Finding struct {
	Check   check.Name
	At      ast.Node
	Message string
	Advice  string                 // a clause on what to do by hand
	Fix     *analysis.SuggestedFix // it changes what the program does, which is its purpose
	Related []analysis.RelatedInformation
}

// A Call is an explicit call of sendfile, splice or copy_file_range.
type Call struct {
	At                  ast.Node
	Func, Syscall       string // as in "unix.Splice" and "splice"
	Source, Destination string // the descriptors, as they are written
}

// A checker gathers the findings of one package.
type checker struct {
	check.Config
	*index
	findings []Finding
	pools    map[types.Object]length
}

// Run returns the findings of a package, and its explicit calls.
func Run(config check.Config, pkg *Package) ([]Finding, []Call) {
	c := &checker{Config: config, index: newIndex(pkg), pools: map[types.Object]length{}}
	var calls []Call
	for _, call := range c.calls("Sendfile", "Splice", "CopyFileRange", "Syscall6", "RawSyscall6") {
		if t := c.transfer(call); t != nil {
			calls = append(calls, Call{call, types.ExprString(call.Fun), t.name, types.ExprString(t.in), types.ExprString(t.out)})
			c.syscall(t)
			c.overwriteAfterCall(t)
		}
	}
	c.overwriteAfterCopies()
	c.blocking()
	c.buffer()
	c.readAll()
	c.hijack()
	return c.findings, calls
}

// report adds f, unless it is there already.
func (c *checker) report(f Finding) {
	if !slices.ContainsFunc(c.findings, func(g Finding) bool { return g.At == f.At && g.Message == f.Message }) {
		c.findings = append(c.findings, f)
	}
}

// where returns the short form of a position that messages use, such as "files.go:41".
func (c *checker) where(n ast.Node) string {
	p := c.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(p.Filename), p.Line)
}

func note(n ast.Node, message string) []analysis.RelatedInformation {
	return []analysis.RelatedInformation{{Pos: n.Pos(), End: n.End(), Message: message}}
}
