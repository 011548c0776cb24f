// Package bench measures zcref's modes, and nginx, side by side.
//
// Each server is a process of its own, and the caller's process is the client.
// CPU time is the server's alone. The servers take turns within each round, so
// that a busy spell of the machine falls on all of them, and each figure is the
// median of the rounds. System calls are counted in a separate run, under ptrace.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/zcvet/zcvet/internal/lab/observe"
)

// Config says what to measure.
type Config struct {
	Zcref                string // the executable that runs the servers
	Dir                  string // where to make a scratch folder
	LargeSize, SmallSize int64  // in bytes
	Requests             int    // transfers of the small file in a round
	Rounds               int
	Filter               *regexp.Regexp // on "workload/client/server"
	Progress             io.Writer
}

// Run measures all that cfg.Filter matches.
func Run(ctx context.Context, cfg Config) (*Report, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("bench needs Linux")
	}
	// The servers die with the thread that starts them, and a thread that is not
	// held may be taken for a tracer, which ends it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	dir, err := os.MkdirTemp(cfg.Dir, "zcref-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	r := &runner{Config: cfg, dir: dir, report: &Report{Rounds: cfg.Rounds}}
	r.nginx, err = exec.LookPath("nginx")
	if err != nil {
		r.nginx = ""
		r.note("nginx is not on PATH, so it was left out.")
	}
	r.report.Machine = describeMachine(r.nginx)

	began, othersBefore := time.Now(), othersCPU()
	for _, w := range r.workloads() {
		if err := r.runWorkload(ctx, w); err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
	}
	r.report.Machine.OtherLoad = max(0, (othersCPU()-othersBefore).Seconds()/time.Since(began).Seconds())
	if len(r.report.Workloads) == 0 {
		return nil, fmt.Errorf("nothing to measure matches %q", cfg.Filter)
	}
	return r.report, nil
}

type runner struct {
	Config
	dir    string
	nginx  string // its executable, or ""
	report *Report
}

func (r *runner) note(text string) {
	if !slices.Contains(r.report.Notes, text) {
		r.report.Notes = append(r.report.Notes, text)
		fmt.Fprintln(r.Progress, text)
	}
}

// A trial is one server with one client, and what each round measured.
type trial struct {
	subject   subject
	client    Client
	server    *server
	cpu, wall []time.Duration
}

func (r *runner) runWorkload(ctx context.Context, w workload) error {
	var trials []*trial
	for _, s := range r.subjects(w) {
		for _, client := range clients {
			// A client that discards ciphertext could not tell that it had the file,
			// and a pacer checks each piece.
			mustCopy := s.isTLS() || w.pacer != nil
			if mustCopy && client != Copy {
				continue
			}
			if r.Filter.MatchString(w.name + "/" + string(client) + "/" + s.String()) {
				trials = append(trials, &trial{subject: s, client: client})
			}
		}
	}
	if len(trials) == 0 {
		return nil
	}
	fmt.Fprintf(r.Progress, "%s: starting servers and checking their bytes\n", w.name)
	upstream, stop, err := r.prepare(ctx, w)
	if err != nil {
		return err
	}
	defer stop()
	if w.cold {
		if err := checkEvictable(w.file.path); err != nil {
			r.note(fmt.Sprintf("The cold cache was left out: %v.", err))
			return nil
		}
	}

	for _, t := range trials {
		t.server, err = r.start(ctx, t.subject, w.file, upstream, false)
		if err != nil {
			return err
		}
		defer t.server.stop()
		// This also warms the server up.
		if err := w.verify(ctx, t.server); err != nil {
			return err
		}
	}

	for round := range r.Rounds {
		fmt.Fprintf(r.Progress, "%s: round %d of %d\n", w.name, round+1, r.Rounds)
		for i := range trials {
			t := trials[(i+round)%len(trials)] // so that none always goes first
			if err := t.measure(ctx, w); err != nil {
				return err
			}
		}
	}

	fmt.Fprintf(r.Progress, "%s: counting system calls\n", w.name)
	out := Workload{Name: w.name, Title: w.title, FileBytes: w.file.size, Transfers: w.transfers}
	for _, t := range trials {
		result := t.summarize(w)
		var err error
		result.Syscalls, result.MovedBy, err = r.countCalls(ctx, t, w, upstream)
		if errors.Is(err, observe.ErrUnavailable) {
			r.note(fmt.Sprintf("System calls were not counted: %v.", err))
		} else if err != nil {
			return err
		}
		out.Results = append(out.Results, result)
	}
	r.report.Workloads = append(r.report.Workloads, out)
	return nil
}

// prepare makes the file of w, and starts the upstream of its proxies, if any.
func (r *runner) prepare(ctx context.Context, w workload) (upstream string, stop func(), err error) {
	if w.pacer != nil {
		ln, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return "", nil, err
		}
		w.pacer.upstream = ln
		return ln.Addr().String(), func() { ln.Close() }, nil
	}
	if err := w.file.create(ctx); err != nil || !w.proxy {
		return "", func() {}, err
	}
	origin, err := r.start(ctx, subject{"serve", "sendfile"}, w.file, "", false)
	if err != nil {
		return "", nil, err
	}
	return origin.addr, origin.stop, nil
}

func (t *trial) measure(ctx context.Context, w workload) error {
	before, err := processCPU(t.server.cmd.Process.Pid)
	if err != nil {
		return err
	}
	wall, err := w.run(ctx, t.server, t.client, w.transfers)
	if err != nil {
		return err
	}
	time.Sleep(settle)
	after, err := processCPU(t.server.cmd.Process.Pid)
	t.cpu, t.wall = append(t.cpu, after-before), append(t.wall, wall)
	return err
}

// settle is time for a server to close what it has open after the last byte. The
// kernel also brings a thread's CPU clock up to date only when it stops or ticks.
const settle = 10 * time.Millisecond

func (t *trial) summarize(w workload) Result {
	gib := float64(w.file.size) * float64(w.transfers) / (1 << 30)
	perGiB := func(d time.Duration) float64 { return d.Seconds() * 1000 / gib }
	return Result{
		Server:    t.subject.String(),
		Client:    t.client,
		CPU:       perGiB(median(t.cpu)),
		CPUMin:    perGiB(slices.Min(t.cpu)),
		CPUMax:    perGiB(slices.Max(t.cpu)),
		MiBPerSec: gib * 1024 / median(t.wall).Seconds(),
	}
}

func median(ds []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(ds))
	return (sorted[(len(ds)-1)/2] + sorted[len(ds)/2]) / 2
}

// countCalls repeats t on a traced server. It returns the system calls of one
// transfer, and which of them moved the payload.
func (r *runner) countCalls(ctx context.Context, t *trial, w workload, upstream string) (calls int, movedBy string, err error) {
	s, err := r.start(ctx, t.subject, w.file, upstream, true)
	if err != nil {
		return 0, "", err
	}
	defer s.stop()
	transfers := min(w.transfers, 50) // tracing is slow
	before := s.traced.Report().Calls()
	if _, err := w.run(ctx, s, t.client, transfers); err != nil {
		return 0, "", err
	}
	time.Sleep(settle)
	report := s.traced.Report()
	movedBy = report.Carrier(w.file.size * int64(transfers))
	if movedBy == observe.None {
		movedBy = UserSpace
	}
	return (report.Calls() - before + transfers/2) / transfers, movedBy, nil
}
