// Package progen writes programs that copy a payload once, from a description
// of the two ends, what lies on each, and how and where the copy is made.
//
// It knows which parts fit together, and nothing of what the kernel will do.
package progen

import (
	"fmt"
	"slices"
	"strings"
)

// A Program describes one program.
type Program struct {
	Source, Destination Side
	Copier              string // how the bytes are copied, such as "io.CopyN"
	Site                Step   // where that is done, such as "inline" or "helper"
}

// A Side is an end, then the wrappers and routes that the value goes through,
// in the order in which the program does it.
type Side []Step

// A Step is one use of a part of the catalogue.
type Step struct {
	Name    string
	Library bool  // its declarations are in another package
	Style   Style // for a wrapper that the program declares
}

// A Style is a way to make a wrapper.
type Style int

// The styles.
const (
	Literal     Style = iota // a composite literal
	Constructor              // a function that returns the wrapper's type
	Opaque                   // a function that returns an unexported type as an interface
)

// Stack returns a side of plain steps: an end, then its wrappers from the inside out.
func Stack(names ...string) Side {
	side := make(Side, len(names))
	for i, name := range names {
		side[i].Name = name
	}
	return side
}

const ifLarge = "counter if large"

// Forks reports whether the program's input decides what the copy is given.
func (p Program) Forks() bool {
	return slices.ContainsFunc(p.Source, func(s Step) bool { return s.Name == ifLarge })
}

func (p Program) String() string {
	return fmt.Sprintf("from [%v] to [%v] by %s, %v", p.Source, p.Destination, p.Copier, p.Site)
}

func (s Side) String() string {
	names := make([]string, len(s))
	for i, step := range s {
		names[i] = step.String()
	}
	return strings.Join(names, " > ")
}

func (s Step) String() string {
	name := s.Name + [...]string{Constructor: " (constructor)", Opaque: " (opaque)"}[s.Style]
	if s.Library {
		name = "lib:" + name
	}
	return name
}
