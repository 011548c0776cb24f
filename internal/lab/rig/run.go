package rig

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zcvet/zcvet/internal/lab/observe"
)

// timeout is how long a program may run before it counts as stuck.
const timeout = time.Minute

// Run builds the named programs and runs each. One that does not build,
// or that fails, has that in its outcome; the error is for the rig's own faults.
func (m Module) Run(ctx context.Context, names []string) (map[string]Outcome, error) {
	outcomes := map[string]Outcome{}
	if len(names) == 0 {
		return outcomes, nil
	}
	failed, err := m.compile(ctx, names)
	if err != nil {
		return nil, err
	}
	for name, err := range failed {
		outcomes[name] = Outcome{Err: err}
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return failed[name] != nil })

	dir, err := os.MkdirTemp("", "rig")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	runner, err := m.link(ctx, dir, names)
	if err != nil {
		return nil, err
	}
	origin, err := startOrigin(dir, newPayload(cmp.Or(m.PayloadSize, DefaultPayloadSize)))
	if err != nil {
		return nil, err
	}
	defer origin.stop()

	results := make([]Outcome, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // programs spend half their time waiting
	for i, name := range names {
		group.Go(func() (err error) {
			for range m.tries(name) {
				results[i], err = runOne(ctx, runner, name, origin)
				if err != nil || results[i].Err != nil || results[i].Carrier != observe.None {
					break
				}
			}
			return cmp.Or(err, ctx.Err())
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, name := range names {
		outcomes[name] = results[i]
	}
	return outcomes, nil
}

// tries returns how often a program is run before it counts as staying in user space. Package
// zerocopy moves only a backlog, and whether a peer gets far enough ahead is up to the scheduler.
func (m Module) tries(name string) int {
	tries := 1
	_ = filepath.WalkDir(filepath.Join(m.Dir, name), func(path string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(path); err == nil && bytes.Contains(text, []byte("zerocopy.")) {
			tries = 5
		}
		return nil
	})
	return tries
}

func runOne(ctx context.Context, runner, name string, origin *origin) (Outcome, error) {
	peers, err := startPeers(origin)
	if err != nil {
		return Outcome{}, err
	}
	defer peers.stop()
	env, err := json.Marshal(peers.env)
	if err != nil {
		return Outcome{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, runner, name, string(env))
	cmd.Dir, cmd.Stdout, cmd.Stderr = peers.env.Dir, &stdout, &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return Outcome{}, err
	}
	process, err := observe.Start(cmd, observe.ZeroCopy)
	if err != nil {
		return Outcome{}, err
	}
	visited := make(chan error)
	go func() {
		err := peers.visit(ctx)
		stdin.Close()
		visited <- err
	}()
	calls, err := process.Wait()
	if err != nil {
		err = fmt.Errorf("%w: %.2000s", cmp.Or(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	cancel()
	outcome := Outcome{
		Carrier: calls.Carrier(peers.env.Size),
		Calls:   calls,
		Stdout:  stdout.String(),
		Err:     errors.Join(err, <-visited),
	}
	outcome.Delivered, err = peers.collect()
	return outcome, err
}
