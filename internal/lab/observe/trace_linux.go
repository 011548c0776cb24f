//go:build amd64 || arm64

package observe

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

func (p *Process) start(scope Scope) error {
	started := make(chan error)
	go onThrowawayThread(func() {
		defer close(p.done)
		t, err := launch(p, scope)
		started <- err
		if err == nil {
			p.err = t.run()
		}
	})
	return <-started
}

// onThrowawayThread runs f on a thread that ends with it. All ptrace requests
// must come from one thread, and a seccomp filter can never be taken off again.
func onThrowawayThread(f func()) {
	runtime.LockOSThread()
	if unix.Gettid() != unix.Getpid() {
		f()
		return
	}
	// The main thread cannot end. Occupy it until another has been picked.
	defer runtime.UnlockOSThread()
	picked := make(chan struct{})
	go onThrowawayThread(func() {
		close(picked)
		f()
	})
	<-picked
}

// A tracer follows the threads of one command.
type tracer struct {
	*Process
	scope   Scope
	pid     int
	current map[int]string // for each thread seen, the call that it is in, or ""
}

// launch starts the command and leaves it stopped at its first instruction.
func launch(p *Process, scope Scope) (*tracer, error) {
	if scope == ZeroCopy {
		if err := stopAtZeroCopyCalls(); err != nil {
			return nil, fmt.Errorf("%w: seccomp: %w", ErrUnavailable, err)
		}
	}
	if p.cmd.SysProcAttr == nil {
		p.cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	p.cmd.SysProcAttr.Ptrace = true
	p.cmd.SysProcAttr.Setpgid = true
	if err := p.cmd.Start(); errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		return nil, fmt.Errorf("%w: ptrace: %w", ErrUnavailable, err)
	} else if err != nil {
		return nil, err
	}
	pid := p.cmd.Process.Pid
	if err := configure(pid); err != nil {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
		return nil, fmt.Errorf("%w: ptrace: %w", ErrUnavailable, err)
	}
	return &tracer{Process: p, scope: scope, pid: pid, current: map[int]string{pid: ""}}, nil
}

func configure(pid int) error {
	if _, err := nextEvent(pid); err != nil {
		return err
	}
	if _, err := getSyscallInfo(pid); err != nil { // fails before Linux 5.3
		return err
	}
	return unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACESECCOMP|
		unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACEFORK|unix.PTRACE_O_TRACEVFORK|
		unix.PTRACE_O_TRACEEXEC|unix.PTRACE_O_EXITKILL)
}

// run serves stops until the command exits. It leaves the exit status for
// exec.Cmd to collect.
func (t *tracer) run() error {
	err := t.resume(t.pid, 0)
	// ESRCH means that the thread was killed while stopped; its exit follows.
	for err == nil || errors.Is(err, unix.ESRCH) {
		var e event
		e, err = nextEvent(t.pid)
		switch {
		case err != nil:
		case e.stopped:
			err = t.serve(e)
		case e.thread == t.pid:
			return nil
		default:
			delete(t.current, e.thread)
			_, err = unix.Wait4(e.thread, nil, unix.WALL|unix.WNOHANG, nil)
		}
	}
	return fmt.Errorf("tracing %s: %w", t.cmd.Path, err)
}

func (t *tracer) serve(e event) error {
	const syscallStop = int(unix.SIGTRAP) | 0x80
	_, seen := t.current[e.thread]
	switch kind := e.status >> 8; {
	case !seen && e.status == int(unix.SIGSTOP): // how a new thread reports
		t.current[e.thread] = ""
	case e.status == syscallStop || kind == unix.PTRACE_EVENT_SECCOMP:
		if err := t.count(e.thread); err != nil {
			return err
		}
	case kind == 0: // a signal that is meant for the command
		return t.resume(e.thread, e.status)
	}
	return t.resume(e.thread, 0)
}

// count records the call that a stopped thread is entering or leaving.
func (t *tracer) count(thread int) error {
	info, err := getSyscallInfo(thread)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if info.op == unix.PTRACE_SYSCALL_INFO_EXIT {
		call := t.current[thread]
		returnsCount := call != "" && call != Other && call != Uring
		if returnsCount && info.value > 0 {
			u := t.report[call]
			u.Bytes += info.value
			t.report[call] = u
		}
		t.current[thread] = ""
		return nil
	}
	call, ok := byteMovers[info.value]
	if !ok {
		call = Other
	}
	t.current[thread] = call
	u := t.report[call]
	u.Calls++
	t.report[call] = u
	return nil
}

func (t *tracer) resume(thread, signal int) error {
	if t.scope == All || t.current[thread] != "" {
		return unix.PtraceSyscall(thread, signal)
	}
	return unix.PtraceCont(thread, signal)
}
