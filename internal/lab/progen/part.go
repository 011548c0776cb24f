package progen

import (
	"fmt"
	"slices"
)

// A part is an entry of the catalogue: an end, a wrapper, a route or a site.
//
// Its code is Go with these holes:
//
//	$in, $out   the value that it is given, and the one that it defines
//	$T          the type of $in
//	$embedded   the name of a field that embeds $T
//	$id         a suffix that makes a name unique
//	^name       a name that is exported if the part is in the library
//	~name       the same, qualified where that is needed
type part struct {
	name   string
	weight int // how often Random picks it

	needs view // of $in
	gives view // $out has these,
	keeps view // and these too if $in has them

	typ   string // for an end, its concrete type; for a wrapper with a literal, its type
	shows view   // for an end held in an interface, what that has
	decl  string // top-level declarations
	code  string // statements that define $out
	after string // statements to run after the copy

	literal string // in place of code: an expression, which a Style may put in a function
}

// A view is a set of ways in which a value can be used.
type view uint

const (
	stream   view = 1 << iota // Read on a source, Write on a destination
	transfer                  // WriteTo on a source, ReadFrom on a destination
	concrete                  // it is the end itself
	conn
	response
	seeker
	positional // ReadAt on a source, WriteAt on a destination
	closer
	descriptor
	optIn // it has the method that package zerocopy asks for
	url   // not a stream, but where to upload one

	// These are facts about the end, which no wrapper changes.
	anyLength // it takes a stream of any length
	listens   // it waits for the one client

	aboutEnd = anyLength | listens
	methods  = stream | transfer | conn | response | seeker | positional | closer | descriptor
)

// A direction tells the source's side from the destination's.
type direction int

const (
	reading direction = iota
	writing
)

var interfaces = map[view][2]string{
	stream:     {"io.Reader", "io.Writer"},
	transfer:   {"io.WriterTo", "io.ReaderFrom"},
	conn:       {"net.Conn", "net.Conn"},
	response:   {writing: "http.ResponseWriter"},
	seeker:     {reading: "io.ReadSeeker"},
	positional: {"io.ReaderAt", "io.WriterAt"},
	closer:     {"io.ReadCloser", "io.WriteCloser"},
	descriptor: {"interface{ io.Reader; syscall.Conn }", "interface{ io.Writer; syscall.Conn }"},
	url:        {writing: "string"},
}

// A value is a variable of the program that holds a stream.
type value struct {
	name    string
	dir     direction
	endType string
	has     view // at run time
	shows   view // by its static type
}

func (v value) typeOf(w view) string {
	if w == concrete {
		return v.endType
	}
	return interfaces[w][v.dir]
}

// as returns an expression for v that can be used in the given way.
func (v value) as(w view) string {
	if v.shows&w != 0 {
		return v.name
	}
	return fmt.Sprintf("%s.(%s)", v.name, v.typeOf(w))
}

// natural returns the interface in which a programmer would pass v around.
func (v value) natural() view {
	for _, w := range []view{url, response, conn, seeker} {
		if v.has&w != 0 {
			return w
		}
	}
	return stream
}

// passed returns v as it arrives in a variable of its natural interface.
func (v value) passed(name string) value {
	v.name, v.shows = name, v.natural()|stream
	return v
}

func find(name string, catalogues ...[]part) (part, error) {
	for _, parts := range catalogues {
		if i := slices.IndexFunc(parts, func(p part) bool { return p.name == name }); i >= 0 {
			return parts[i], nil
		}
	}
	return part{}, fmt.Errorf("no part is named %q", name)
}

// The catalogues, by direction.
var (
	ends     = [2][]part{sourceEnds, destinationEnds}
	wrappers = [2][]part{
		slices.Concat(standardReaders, userReaders, liveWrappers("Reader", "Read"), optedInWrappers(reading)),
		slices.Concat(standardWriters, userWriters, liveWrappers("Writer", "Write"), optedInWrappers(writing)),
	}
)
