package dispatch

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A binding fills the holes in the body of a wrapper's method.
type binding struct {
	side      stream.Side
	self, arg *stream.Stream
}

// hole returns what stands for a hole and its side, or nil if s is no hole.
func (b binding) hole(s *stream.Stream) (*stream.Stream, stream.Side) {
	switch kind := s.Kind; {
	case kind == stream.Self:
		return b.self, b.side
	case kind == stream.Wrapped:
		return b.self.Inner.Find(func(part *stream.Stream) bool { return s.Height == 0 || part.Height < b.self.Height-s.Height }), b.side
	case kind == stream.Arg:
		return b.arg, b.side.Other()
	case kind == stream.ArgInner && b.arg.Kind == stream.Limit:
		return b.arg.Inner, b.side.Other()
	case kind == stream.ArgInner:
		return &stream.Stream{Name: "a method takes its argument apart"}, b.side.Other()
	}
	return nil, b.side
}

func (b binding) fill(s *stream.Stream) *stream.Stream {
	return s.Rebuild(func(_, now *stream.Stream) *stream.Stream {
		if filled, _ := b.hole(now); filled != nil {
			return filled
		}
		return now
	})
}

// past returns the first layer with work to do that lies between the receiver and the hole s, or nil.
func (b binding) past(s *stream.Stream) *stream.Stream {
	if s.Kind != stream.Wrapped {
		return nil
	}
	target, _ := b.hole(s)
	found := b.self.Inner.Find(func(part *stream.Stream) bool {
		hasWork := part.Kind == stream.Limit || part.Layer != nil && part.Layer.Use != stream.Forwards
		return part == target || hasWork
	})
	if found == target {
		return nil
	}
	return found
}

// taken returns the branches of m whose tests hold. It fails if one tests an unknown stream.
func (s *simulation) taken(m *stream.Method, b binding) (branches []stream.Branch, ok bool) {
next:
	for _, branch := range m.Branches {
		for _, test := range branch.When {
			of, side := b.hole(test.Hole)
			if of.Kind == stream.Unknown && (test.Hole.Kind != stream.ArgInner || b.arg.Kind == stream.Limit) {
				return nil, false
			}
			if s.passes(test, side, of) != test.Holds {
				continue next
			}
		}
		branches = append(branches, branch)
	}
	return branches, true
}

func (s *simulation) passes(test stream.Test, side stream.Side, of *stream.Stream) bool {
	kind := s.kind(side, of)
	switch test.Method {
	case "":
		return !of.Masked && test.Type == typeName(kind, of)
	case side.Transfer():
		return s.hasTransfer(side, of)
	case "SyscallConn":
		if kind == stream.Wrapper {
			return of.Layer.SyscallConn != nil
		}
		return kind.IsFile() || kind.IsSocket()
	}
	return kind.IsFile() || kind == stream.TCP // the other side's Transfer method
}

func typeName(kind stream.Kind, of *stream.Stream) string {
	switch {
	case kind.IsFile():
		return "*os.File"
	case kind == stream.TCP:
		return "*net.TCPConn"
	case kind == stream.Unix:
		return "*net.UnixConn"
	}
	return of.Name
}

// call runs a wrapper's WriteTo or ReadFrom. Its verdict is the one that all
// of its sizeable copies share.
func (s *simulation) call(side stream.Side, self, arg *stream.Stream) Verdict {
	m, b := self.Layer.Transfer, binding{side, self, arg}
	name := fmt.Sprintf("the %s method of %s", side.Transfer(), self.Name)
	if m.Unclear != "" {
		s.cutShort = s.cutShort || m.CutShort
		return unknown(name + " " + m.Unclear)
	}
	if slices.Contains(s.active, m) && m.Site.IsValid() {
		return unknown(name + " calls itself")
	}
	s.active = append(s.active, m)
	defer func() { s.active = s.active[:len(s.active)-1] }()

	branches, ok := s.taken(m, b)
	if !ok {
		return unknown(name + " tests the type of a value that is out of sight")
	}
	// Leave out prefixes and trailers, unless it sends everything in small slices.
	branches = slices.DeleteFunc(branches, func(b stream.Branch) bool { return b.Src.End().Kind == stream.Memory })
	if slices.ContainsFunc(branches, func(b stream.Branch) bool { return !b.Small() }) {
		branches = slices.DeleteFunc(branches, stream.Branch.Small)
	}
	var verdicts []Verdict
	for _, branch := range branches {
		if branch.On(side).End().Kind != stream.Self {
			s.skips = append(s.skips, Skip{side, self, side.Transfer(), m, b.past(branch.On(side))})
		}
		c := stream.Copy{Op: branch.Op, Dst: b.fill(branch.Dst), Src: b.fill(branch.Src)}
		s.step("It copies from %s to %s.", noun(c.Src), noun(c.Dst))
		verdicts = append(verdicts, s.run(c))
	}
	if len(verdicts) == 0 {
		if m.Promoted { // from a buffer in memory
			s.skips = append(s.skips, Skip{side, self, side.Transfer(), m, nil})
		}
		s.step("It moves the bytes itself.")
		return userSpace(name + " moves the bytes itself")
	}
	for _, other := range verdicts[1:] {
		if other.Outcome != verdicts[0].Outcome {
			return unknown(name + " keeps the kernel path on some branches only")
		}
	}
	return verdicts[0]
}

// descriptor returns the kind of end that SyscallConn reaches, Memory if it
// reaches none, and the wrappers on the way.
func (s *simulation) descriptor(side stream.Side, of *stream.Stream) (stream.Kind, []Skip) {
	kind := s.kind(side, of)
	if kind == stream.Unknown || kind.IsFile() || kind.IsSocket() {
		return kind, nil
	}
	if kind != stream.Wrapper || of.Layer.SyscallConn == nil {
		return stream.Memory, nil
	}
	m, b := of.Layer.SyscallConn, binding{side, of, new(stream.Stream)}
	branches, ok := s.taken(m, b)
	s.calls++
	isSettled := ok && m.Unclear == "" && len(branches) <= 1
	if !isSettled || s.calls > bound.DispatchSteps {
		return stream.Unknown, nil
	}
	if len(branches) == 0 {
		return stream.Memory, nil
	}
	kind, skips := s.descriptor(side, b.fill(branches[0].Src))
	return kind, append(skips, Skip{side, of, "SyscallConn", m, b.past(branches[0].Src)})
}

// noun returns what a sentence can call s. The name of an unknown stream is a clause that says why it is.
func noun(s *stream.Stream) string {
	if s.Kind == stream.Unknown {
		return "an unknown stream"
	}
	return s.Name
}
