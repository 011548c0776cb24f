// Package body reads a wrapper's Read or Write, or a hand-written copy loop, and writes
// the code that must stand in for it while the kernel moves the bytes.
//
// Whether a wrapper needs its bytes is for package wrapper to say. This package
// only quotes its counting, and fails if it cannot. Take
//
//	func (c *conn) Read(p []byte) (int, error) {
//		if c.closed.Load() {
//			return 0, net.ErrClosed
//		}
//		c.SetReadDeadline(time.Now().Add(c.idle))
//		n, err := c.Conn.Read(p)
//		if err != nil {
//			return n, fmt.Errorf("reading: %w", err)
//		}
//		c.in += n
//		return n, nil
//	}
//
// through the three stages:
//
//  1. The [trace] keeps what a call does when all goes well, and so loses the test of err.
//  2. The [slice] sorts those steps: the test of closed is a check, the deadline is idle, and c.in += n is work.
//  3. The [printer] writes the checks, to be asked before each move, and the work, to be done after it.
//
// [Reader.Method], [Reader.Loop] and [Reader.Meter] are the ways in.
package body

import (
	"errors"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
)

type (
	code   = edit.Code
	places = effect.Places
)

// A Reader reads the bodies in one file.
type Reader struct {
	*effect.Finder
	File *edit.File
}

// The reasons that no code can stand in for a body.
var (
	ErrOpaque   = errors.New("it does more than new code could repeat")
	ErrLockHeld = errors.New("a lock or a deferred call spans the inner call")
)

// The variables of a new method.
var (
	// Count is the number of bytes that were moved, an int64.
	Count = edit.Local("n", "count")
	// Beneath is the stream that they are moved from or to, while checks are putting limits on it.
	Beneath = edit.Local("beneath", "inner")
)

// Traits is what a fix must know of a body, to tell whether it is safe.
type Traits struct {
	Counters  effect.Places // what the work changes
	IdleReads effect.Places // what the idle steps read, and take for steady
	Guards    int           // the checks that decline a move

	Skips       bool // some step is idle, and left out
	Returns     bool // the work may end early
	Tells       bool // the work calls back, or sends on a channel
	Reports     bool // the work calls code out of sight, such as a log or a metric
	Prints      bool // the work writes a message for people
	Watches     bool // the work does more than add up: it looks at how far the copy has come, or sets something
	MindsPieces bool // the result may depend on how the bytes are cut into calls
	Overshoots  bool // a check depends on the work, and no limit keeps a move short of it

	rooms []room
}

// HasQuota reports whether a check limits how much a move may take.
func (t *Traits) HasQuota() bool { return len(t.rooms) > 0 }

// ShowsPieces reports whether the work does more than add up, so that it can tell whether it is done once for each buffer.
func (t *Traits) ShowsPieces() bool {
	isSeen := t.Tells || t.Prints
	return t.MindsPieces || t.Watches || isSeen
}

func (t *Traits) merge(other Traits) {
	t.Counters, t.IdleReads = t.Counters.Union(other.Counters), t.IdleReads.Union(other.IdleReads)
	t.Guards += other.Guards
	t.Skips = t.Skips || other.Skips
	t.Returns = t.Returns || other.Returns
	t.Tells = t.Tells || other.Tells
	t.Reports = t.Reports || other.Reports
	t.Prints = t.Prints || other.Prints
	t.Watches = t.Watches || other.Watches
	t.MindsPieces = t.MindsPieces || other.MindsPieces
	t.Overshoots = t.Overshoots || other.Overshoots
	t.rooms = append(t.rooms, other.rooms...)
}
