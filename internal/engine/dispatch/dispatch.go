// Package dispatch simulates how the standard library, on Linux, decides
// whether the kernel or user space moves the bytes of a copy.
package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// An Outcome says who moves the bytes.
type Outcome uint8

// The outcomes.
const (
	Unknown Outcome = iota
	UserSpace
	Kernel
)

// A Verdict is the result of simulating a copy.
type Verdict struct {
	Outcome Outcome
	Syscall string // for Kernel
	Reason  string // otherwise: where dispatch stopped, or why that is unknown
	// CutShort says that it is unknown because of one of zcvet's bounds.
	CutShort bool
	Steps    []string // filled in by [Version.Explain]
	Skips    []Skip
}

// A Skip is a wrapper whose Read or Write a copy goes round.
type Skip struct {
	Side    stream.Side
	Wrapper *stream.Stream
	Name    string // of the method that is used instead
	Method  *stream.Method
	Past    *stream.Stream // a layer beneath the wrapper that is passed over with it, if any
}

// Simulate judges a copy. Open ends are tried as each kind that they may be.
// The verdict is Kernel if the likeliest pair of kinds with a kernel path
// keeps it, and UserSpace only if no pair has one.
func (v Version) Simulate(c stream.Copy) Verdict { return v.judge(c, false) }

// Explain is like Simulate, and also records each step.
func (v Version) Explain(c stream.Copy) Verdict { return v.judge(c, true) }

func (v Version) judge(c stream.Copy, trace bool) Verdict {
	var best Verdict
	for i, kinds := range pairings(c) {
		got := v.simulate(c, kinds, trace)
		if got.Outcome == Kernel {
			return got
		}
		if i == 0 || got.Outcome < best.Outcome {
			best = got
		}
	}
	return best
}

// A pairing gives the kind of each end, by Side.
type pairing [2]stream.Kind

func pairings(c stream.Copy) []pairing {
	kinds := func(s *stream.Stream) []stream.Kind {
		end := s.End()
		if end.Kind == stream.Open {
			return end.Kinds
		}
		return []stream.Kind{end.Kind}
	}
	var all []pairing
	for _, src := range kinds(c.Src) {
		for _, dst := range kinds(c.Dst) {
			all = append(all, pairing{src, dst})
		}
	}
	return all
}

// A simulation is one run of dispatch, with each open end fixed to a kind.
type simulation struct {
	version  Version
	kinds    pairing
	trace    bool
	steps    []string
	skips    []Skip
	active   []*stream.Method // the wrapper methods that are running
	calls    int
	cutShort bool
}

func (v Version) simulate(c stream.Copy, kinds pairing, trace bool) Verdict {
	s := simulation{version: v, kinds: kinds, trace: trace}
	got := s.run(c)
	got.Steps, got.Skips = s.steps, s.skips
	endIsCutShort := c.Src.End().CutShort || c.Dst.End().CutShort
	metBound := s.cutShort || s.calls > bound.DispatchSteps || endIsCutShort
	got.CutShort = got.Outcome == Unknown && metBound
	return got
}

func (s *simulation) run(c stream.Copy) Verdict {
	if s.calls++; s.calls > bound.DispatchSteps {
		return unknown(bound.Reached("dispatch takes more than %d steps", bound.DispatchSteps))
	}
	switch c.Op {
	case stream.ReadFrom:
		return s.transfer(stream.Destination, c)
	case stream.WriteTo:
		return s.transfer(stream.Source, c)
	case stream.Loop:
		return userSpace("a loop of Read and Write calls moves the bytes")
	case stream.ZeroCopy:
		return s.zeroCopy(c)
	case stream.Move:
		return s.move(c)
	}
	return s.copy(c.Dst, c.Src)
}

// copy is io.Copy.
func (s *simulation) copy(dst, src *stream.Stream) Verdict {
	c := stream.Copy{Dst: dst, Src: src}
	for _, side := range []stream.Side{stream.Source, stream.Destination} {
		own := c.On(side)
		if own.Kind == stream.Unknown || s.hasTransfer(side, own) {
			return s.transfer(side, c)
		}
		if own.Masked && own.Kind != stream.Memory {
			continue
		}
		s.step("io.Copy looks for a %s method on %s, and finds none.", side.Transfer(), own.Name)
	}
	s.step("io.Copy moves the bytes itself, with Read and Write calls on a buffer.")
	return userSpace(fmt.Sprintf("io.Copy can hand the work to neither %s nor %s", src.Name, dst.Name))
}

// transfer calls WriteTo on the source, or ReadFrom on the destination.
func (s *simulation) transfer(side stream.Side, c stream.Copy) Verdict {
	own := c.On(side)
	if own.Kind == stream.Unknown {
		return unknown(own.Name)
	}
	if own.Kind != stream.Request {
		s.step("%s has a %s method, which takes over the copy.", own.Name, side.Transfer())
	}
	switch kind := s.kind(side, own); {
	case kind == stream.Wrapper && own.Layer.Transfer != nil:
		return s.call(side, own, c.On(side.Other()))
	case kind == stream.Memory:
		return userSpace(own.Name + " is not a file or socket")
	case kind.IsFile() && side == stream.Source:
		return s.fileWriteTo(c.Dst, c.Src)
	case kind.IsFile():
		return s.fileReadFrom(c.Dst, c.Src)
	case kind == stream.TCP && side == stream.Source:
		return s.tcpWriteTo(c.Dst, c.Src)
	case kind == stream.TCP:
		return s.tcpReadFrom(c.Dst, c.Src)
	case kind == stream.Response:
		return s.responseReadFrom(c.Dst, c.Src)
	case kind == stream.Request:
		return s.sendBody(c.Dst, c.Src)
	}
	// Only an edited stack, or an open end of another kind, can lack the method.
	return userSpace(fmt.Sprintf("%s has no %s method", own.Name, side.Transfer()))
}

// kind returns the kind of a stream, with an open end as this run fixes it.
func (s *simulation) kind(side stream.Side, of *stream.Stream) stream.Kind {
	if of.Kind != stream.Open {
		return of.Kind
	}
	if slices.Contains(of.Kinds, s.kinds[side]) {
		return s.kinds[side]
	}
	return of.Kinds[0]
}

// hasTransfer reports whether a source is an io.WriterTo, or a destination an io.ReaderFrom.
func (s *simulation) hasTransfer(side stream.Side, of *stream.Stream) bool {
	switch s.kind(side, of) {
	case stream.Unix, stream.Limit: // a Unix socket's methods of those names are for packets
		return false
	case stream.Wrapper:
		m := of.Layer.Transfer
		return m != nil && (!m.IfInner || s.hasTransfer(side, of.Inner))
	}
	return !of.Masked
}

func (s *simulation) step(format string, args ...string) {
	if !s.trace {
		return
	}
	values := make([]any, len(args))
	for i, a := range args {
		values[i] = a
	}
	step := fmt.Sprintf(format, values...)
	if article, _, _ := strings.Cut(step, " "); article == "a" || article == "an" || article == "the" {
		step = strings.ToUpper(step[:1]) + step[1:]
	}
	s.steps = append(s.steps, step)
}

func kernel(syscall string) Verdict   { return Verdict{Outcome: Kernel, Syscall: syscall} }
func userSpace(reason string) Verdict { return Verdict{Outcome: UserSpace, Reason: reason} }
func unknown(reason string) Verdict   { return Verdict{Reason: reason} }
