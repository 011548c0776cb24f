// Package observe runs a command under ptrace and counts its system calls and
// the bytes that they move. It needs Linux 5.3 on amd64 or arm64.
package observe

import (
	"errors"
	"maps"
	"os/exec"
	"sync"
)

// ErrUnavailable is wrapped by every error that means this system cannot trace.
var ErrUnavailable = errors.New("cannot trace system calls")

// The calls that copy without user memory, and the two names that are no call.
const (
	Sendfile      = "sendfile"
	Splice        = "splice"
	CopyFileRange = "copy_file_range"
	Uring         = "io_uring" // io_uring_enter, whose bytes cannot be seen; counted only with [All]

	None  = "none"  // from Carrier: the payload went through user space
	Other = "other" // in a Report: every call that moves no bytes
)

// A Scope says which system calls are counted.
type Scope int

const (
	// ZeroCopy counts sendfile, splice and copy_file_range. A seccomp filter
	// lets all other calls run at full speed.
	ZeroCopy Scope = iota
	// All counts every call, and so stops the command twice for each.
	All
)

// Usage is how much one system call was used.
type Usage struct {
	Calls int   // failed ones too
	Bytes int64 // the sum of the counts returned
}

// A Report holds the usage of each call that moves bytes, under its Linux name
// ("sendfile", "read", "writev"), and of all the rest under [Other].
type Report map[string]Usage

// Calls returns the number of system calls of all kinds.
func (r Report) Calls() int {
	total := 0
	for _, u := range r {
		total += u.Calls
	}
	return total
}

// Carrier returns the zero-copy call that moved at least half of a payload of
// the given size, or [None].
func (r Report) Carrier(size int64) string {
	for _, call := range []string{Sendfile, Splice, CopyFileRange} {
		moved := r[call].Bytes
		if call == Splice {
			moved /= 2 // each byte goes into a pipe and out of it
		}
		if moved > 0 && 2*moved >= size {
			return call
		}
	}
	written := r["write"].Bytes + r["writev"].Bytes + r["pwrite64"].Bytes + r["sendto"].Bytes + r["sendmsg"].Bytes
	if r[Uring].Calls > 0 && 2*written < size {
		return Uring
	}
	return None
}

// A Process is a command that runs under observation.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{} // closed when tracing has ended
	err  error         // why tracing failed; set before done is closed

	mu     sync.Mutex
	report Report
}

// Start starts cmd and observes all its threads and descendants. Signal it
// through cmd.Process as usual, but call [Process.Wait] in place of cmd.Wait.
//
// The command gets a process group of its own, which its descendants must not
// leave. Those that outlive it are killed.
//
// Tracing uses up one thread of this process. So start any other command that
// has a Pdeathsig from a goroutine that stays locked to its thread.
func Start(cmd *exec.Cmd, scope Scope) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{}), report: Report{}}
	if err := p.start(scope); err != nil {
		return nil, err
	}
	return p, nil
}

// Run starts cmd and waits for it.
func Run(cmd *exec.Cmd, scope Scope) (Report, error) {
	p, err := Start(cmd, scope)
	if err != nil {
		return nil, err
	}
	return p.Wait()
}

// Report returns what the command has done so far. A call's bytes are added
// when it returns, which may be just after a peer has received them.
func (p *Process) Report() Report {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.report)
}

// Wait waits for the command to exit, and returns its report even if it
// failed. The error is as for [exec.Cmd.Wait], unless tracing itself failed.
func (p *Process) Wait() (Report, error) {
	<-p.done
	err := p.cmd.Wait()
	if p.err != nil {
		err = p.err
	}
	return p.Report(), err
}
