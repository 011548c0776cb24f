//go:build linux

package zerocopy_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/zerocopy"
)

// TestMovedIsWhatTheKernelMoved runs each copy in a process of its own, under the observer.
// The other tests take a wrapper's word for which bytes the kernel moved.
func TestMovedIsWhatTheKernelMoved(t *testing.T) {
	const variable = "ZEROCOPY_TEST_ENDS"
	if from, to, isChild := strings.Cut(os.Getenv(variable), " "); isChild {
		src := &countedReader{r: ready(t, from)}
		dst, finish := sink(t, to)
		must(zerocopy.Copy(dst, src))
		sameBytes(t, finish(), backlog)
		fmt.Println(src.moved.Load())
		return
	}
	observetest.NeedTracing(t)
	for ends, call := range map[string]string{
		"file file": observe.CopyFileRange, "file tcp": observe.Sendfile, "file unix": observe.Sendfile,
		"tcp file": observe.Splice, "tcp tcp": observe.Splice, "tcp unix": observe.Splice,
		"unix file": observe.Splice, "unix tcp": observe.Splice, "unix unix": observe.Splice,
	} {
		var out strings.Builder
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Stdout = append(os.Environ(), variable+"="+ends, "GORACE=atexit_sleep_ms=0"), &out
		report, err := observe.Run(cmd, observe.ZeroCopy)
		if err != nil {
			t.Fatalf("%s: %v\n%s", ends, err, &out)
		}
		var moved int64
		must(fmt.Sscan(out.String(), &moved))
		if call == observe.Splice {
			moved *= 2 // into a pipe and out of it
		}
		equal(t, ends+" by "+call, report[call].Bytes, moved)
		equal(t, ends+" moved bytes", moved > 0, true)
	}
}
