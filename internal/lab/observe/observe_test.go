package observe_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

const (
	roleVariable = "OBSERVE_TEST_ROLE"
	size         = 1 << 20
)

// roles are what the test binary does when it is the observed command.
var roles = map[string]func() error{
	"copy":   copyEveryWay,
	"parent": func() error { return child(context.Background(), "copy").Run() },
	"fail":   func() error { return errors.New("as asked") },
	"await signal": func() error {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		fmt.Println("ready")
		<-ctx.Done()
		return nil
	},
}

func TestMain(m *testing.M) {
	role, ok := roles[os.Getenv(roleVariable)]
	if !ok {
		os.Exit(m.Run())
	}
	if err := role(); err != nil {
		log.Fatal(err)
	}
}

func child(ctx context.Context, role string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// copyEveryWay writes a payload in pieces and passes it on once by each
// zero-copy call, on more than one thread.
func copyEveryWay() error {
	dir, err := os.MkdirTemp("", "observe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var files [3]*os.File
	for i := range files {
		if files[i], err = os.Create(filepath.Join(dir, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	for offset := int64(0); offset < size; offset += size / 16 {
		if _, err := files[0].WriteAt(make([]byte, size/16), offset); err != nil {
			return err
		}
	}
	if _, err := io.Copy(files[1], files[0]); err != nil {
		return err
	}
	if _, err := files[1].Seek(0, io.SeekStart); err != nil {
		return err
	}
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	out, err := net.Dial("tcp", ln.Addr().String())
	if err != nil {
		return err
	}
	in, err := ln.Accept()
	if err != nil {
		return err
	}
	sent := make(chan error)
	go func() {
		_, err := io.Copy(out, files[1])
		sent <- errors.Join(err, out.Close())
	}()
	_, err = io.Copy(files[2], in)
	return errors.Join(err, <-sent)
}

func TestCountsBytes(t *testing.T) {
	observetest.NeedTracing(t)
	for _, role := range []string{"copy", "parent"} {
		for name, scope := range map[string]observe.Scope{"ZeroCopy": observe.ZeroCopy, "All": observe.All} {
			t.Run(role+"/"+name, func(t *testing.T) {
				t.Parallel()
				report, err := observe.Run(child(t.Context(), role), scope)
				require.NoError(t, err)
				assert.EqualValues(t, size, report[observe.Sendfile].Bytes)
				assert.EqualValues(t, size, report[observe.CopyFileRange].Bytes)
				assert.EqualValues(t, 2*size, report[observe.Splice].Bytes)
				if scope == observe.ZeroCopy {
					assert.Len(t, report, 3)
					return
				}
				assert.Equal(t, observe.Usage{Calls: 16, Bytes: size}, report["pwrite64"])
				assert.Positive(t, report[observe.Other].Calls)
				assert.Zero(t, report[observe.Other].Bytes)
			})
		}
	}
}

var straceResult = regexp.MustCompile(`(?m)^\d+ +(?:<\.\.\. )?(\w+)[( ].* = (-?\d+)(?: E.*)?$`)

func TestAgreesWithStrace(t *testing.T) {
	observetest.NeedTracing(t)
	strace := observetest.NeedProgram(t, "strace")
	calls := []string{observe.Sendfile, observe.Splice, observe.CopyFileRange, "pwrite64"}

	trace := filepath.Join(t.TempDir(), "trace")
	cmd := exec.Command(strace, "-f", "-s0", "-o", trace, "-e", "trace="+strings.Join(calls, ","), os.Args[0])
	cmd.Env = child(t.Context(), "copy").Env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	text, err := os.ReadFile(trace)
	require.NoError(t, err)
	want := observe.Report{}
	for _, m := range straceResult.FindAllStringSubmatch(string(text), -1) {
		n, err := strconv.ParseInt(m[2], 10, 64)
		require.NoError(t, err)
		want[m[1]] = observe.Usage{Calls: want[m[1]].Calls + 1, Bytes: want[m[1]].Bytes + max(n, 0)}
	}

	got, err := observe.Run(child(t.Context(), "copy"), observe.All)
	require.NoError(t, err)
	for _, call := range calls {
		assert.Positive(t, want[call].Bytes, call)
		assert.Equal(t, want[call].Bytes, got[call].Bytes, call)
	}
	// How often a socket's calls are repeated depends on timing.
	assert.Equal(t, want[observe.CopyFileRange].Calls, got[observe.CopyFileRange].Calls)
	assert.Equal(t, want["pwrite64"].Calls, got["pwrite64"].Calls)
}

func TestPassesSignalsOn(t *testing.T) {
	observetest.NeedTracing(t)
	cmd := child(t.Context(), "await signal")
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	p, err := observe.Start(cmd, observe.All)
	require.NoError(t, err)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	assert.Positive(t, p.Report().Calls())
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	_, err = p.Wait()
	assert.NoError(t, err)
}

func TestReportsFailure(t *testing.T) {
	observetest.NeedTracing(t)
	var exit *exec.ExitError

	_, err := observe.Run(child(t.Context(), "fail"), observe.ZeroCopy)
	require.ErrorAs(t, err, &exit)
	assert.Equal(t, 1, exit.ExitCode())

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = observe.Run(child(ctx, "await signal"), observe.ZeroCopy)
	require.ErrorAs(t, err, &exit)
	assert.False(t, exit.Exited())

	_, err = observe.Run(exec.Command(filepath.Join(t.TempDir(), "missing")), observe.ZeroCopy)
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.NotErrorIs(t, err, observe.ErrUnavailable)
}

func TestCarrier(t *testing.T) {
	for _, test := range []struct {
		report observe.Report
		want   string
	}{
		{observe.Report{}, observe.None},
		{observe.Report{"write": {Bytes: 100}}, observe.None},
		{observe.Report{observe.Sendfile: {Bytes: 49}}, observe.None},
		{observe.Report{observe.Sendfile: {Bytes: 50}}, observe.Sendfile},
		{observe.Report{observe.Splice: {Bytes: 98}}, observe.None},
		{observe.Report{observe.Splice: {Bytes: 200}, observe.CopyFileRange: {Calls: 1}}, observe.Splice},
		{observe.Report{observe.CopyFileRange: {Bytes: 100}}, observe.CopyFileRange},
	} {
		assert.Equal(t, test.want, test.report.Carrier(100), "%v", test.report)
	}
}
