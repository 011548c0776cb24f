package profile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	runtimepprof "runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/display"
)

func summary(c *Copy) string {
	switch {
	case c == nil:
		return "no copy"
	case c.Verdict != Lost:
		return fmt.Sprint(c.Verdict, " ", c.Reason, strings.Join(c.Calls, " "))
	}
	return fmt.Sprintf("lost %s: %s > %s", strings.Join(c.Calls, " "), describe(c.Sources)[0], describe(c.Destinations)[0])
}

// build returns a profile as a -trimpath build writes it. Each stack is symbols
// from the root down, and takes 100 ms. A symbol may end in ":LINE".
func build(t testing.TB, stacks ...string) []byte {
	p := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
	locations := map[string]*pprof.Location{}
	for _, stack := range stacks {
		s := &pprof.Sample{Value: []int64{int64(100 * time.Millisecond)}}
		for _, word := range slices.Backward(strings.Fields(stack)) {
			if locations[word] == nil {
				name, number, _ := strings.Cut(word, ":")
				fn := &pprof.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: parseSymbol(name).pkg + "/x.go"}
				fn.Filename = strings.Replace(fn.Filename, "example.org/lib", "example.org/lib@v1.0.0", 1)
				if name == "syscall.RawSyscall6" { // as Go 1.22 links it
					fn.Filename = "runtime/internal/syscall/syscall_linux.go"
				}
				line := pprof.Line{Function: fn, Line: 1}
				_, _ = fmt.Sscan(number, &line.Line)
				locations[word] = &pprof.Location{ID: fn.ID, Line: []pprof.Line{line}}
				p.Function, p.Location = append(p.Function, fn), append(p.Location, locations[word])
			}
			s.Location = append(s.Location, locations[word])
		}
		p.Sample = append(p.Sample, s)
	}
	var b bytes.Buffer
	require.NoError(t, p.Write(&b))
	return b.Bytes()
}

func report(t *testing.T, stacks ...string) *Report {
	p, err := Parse(build(t, stacks...))
	require.NoError(t, err)
	return p.Report(nil)
}

func TestStacks(t *testing.T) {
	const (
		get     = "app.get:7 io.Copy io.copyBuffer "
		reply   = get + "net/http.(*response).ReadFrom "
		read    = " os.(*File).Read syscall.Read"
		write   = " net.(*conn).Write syscall.Write syscall.RawSyscall6"
		recv    = " net.(*conn).Read syscall.Read"
		bare    = "lost sendfile: a file > a socket"
		proxied = "app.proxy:7 net/http/httputil.(*ReverseProxy).ServeHTTP net/http/httputil.(*ReverseProxy).copyBuffer"
	)
	for name, c := range map[string]struct{ stacks, want []string }{
		"TLS and plaintext at one line": {
			[]string{get + read, get + write, get + "crypto/tls.(*Conn).Write" + write},
			[]string{"150ms " + bare, "150ms needed TLS encrypts the bytes"},
		},
		"a helper's callers keep their own ends": {
			[]string{"app.a " + get + read, "app.a " + get + write, "app.b:2 " + get + "bytes.(*Reader).Read", "app.b:2 " + get + "os.(*File).Write"},
			[]string{"200ms " + bare, "200ms needed the source is memory"},
		},
		"the first bytes of a reply are no loss": {
			[]string{reply + "io.copyBuffer" + read, reply + "net.(*TCPConn).ReadFrom internal/poll.SendFile"},
			[]string{"200ms kernel sendfile"},
		},
		"a fallback beside a kernel copy is one": {
			[]string{reply + "net.(*TCPConn).ReadFrom io.copyBuffer app.w.Read" + read, reply + "net.(*TCPConn).ReadFrom internal/poll.SendFile"},
			[]string{"100ms lost sendfile: a file, behind app.w > a socket", "100ms kernel sendfile"},
		},
		"a dependency's copy is at the user's call": {
			[]string{"app.get:7 example.org/lib.Send:90 io.Copy" + read, "app.get:7 example.org/lib.Send:90 io.Copy example.org/lib/v2.(*W[go.shape.*a/b.C]).Write" + write},
			[]string{"200ms " + bare + ", behind *lib.W"},
		},
		"HTTP/2":        {[]string{get + read, get + "net/http.(*http2responseWriter).Write"}, []string{"200ms needed HTTP/2 frames the bytes"}},
		"a proxy":       {[]string{proxied + " net/http.(*bodyEOFSignal).Read" + recv, proxied + write}, []string{"200ms needed " + httpBody}},
		"one side only": {[]string{get + read}, []string{"100ms unclear no sample shows its destination"}},
		"a loop that encrypts": {
			[]string{"app.pump:7" + recv, "app.pump:8 crypto/rc4.(*Cipher).XORKeyStream", "app.pump:9" + write},
			[]string{"300ms needed the bytes are hashed or encrypted"},
		},
		"a reader is no loop": {[]string{"app.parse:7" + read, "app.reply:7" + write}, nil},
	} {
		var got []string
		for _, found := range report(t, c.stacks...).Copies {
			got = append(got, fmt.Sprint(found.CPU, " ", summary(found)))
			assert.Equal(t, "app/x.go:7", fmt.Sprint(found.Place.File, ":", found.Place.Line), name)
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestNamesStayText(t *testing.T) {
	const get = "app.get\x1b]0;\u009b##[error] io.Copy "
	r := report(t, get+"app.\x1bc.Read os.(*File).Read", get+"net.(*conn).Write")
	for _, format := range []Format{Text, JSON} {
		var b strings.Builder
		require.NoError(t, format.Write(&b, display.View{}, r))
		assert.Contains(t, b.String(), "sendfile")
		assert.NotRegexp(t, "[\x1b\u009b]|##\\[", b.String())
		assert.Equal(t, format == JSON, json.Valid([]byte(b.String())))
	}
}

func TestBadFilesGetOneLine(t *testing.T) {
	var heap, bomb bytes.Buffer
	require.NoError(t, runtimepprof.WriteHeapProfile(&heap))
	packer, err := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	require.NoError(t, err)
	_, err = packer.Write(make([]byte, MaxSize+1))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	good := build(t, "app.get io.Copy")

	path := filepath.Join(t.TempDir(), "cpu.pprof")
	for want, data := range map[string][]byte{
		"not a CPU profile: it measures \"alloc_objects\"": heap.Bytes(),
		"the file is empty":   nil,
		"has no samples":      build(t),
		"not a profile":       []byte("404 page not found\n"),
		"cut short":           good[:len(good)/2],
		"larger than 128 MiB": bomb.Bytes(),
	} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err := Open(path)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, path)
		assert.NotContains(t, err.Error(), "\n")
	}
	require.NoError(t, os.Truncate(path, MaxSize+1))
	_, err = Open(path)
	assert.ErrorIs(t, err, errTooLarge)
}

// BenchmarkLargeProfile sets 100,000 distinct samples, 30 frames deep, against only decoding them.
func BenchmarkLargeProfile(b *testing.B) {
	stacks := make([]string, 100_000)
	for i := range stacks {
		side := [...]string{"app.r%d.Read os.(*File).Read", "app.w%d.Write net.(*conn).Write"}[i%2]
		stacks[i] = strings.Repeat("app.middleware net/http.HandlerFunc.ServeHTTP ", 12) +
			fmt.Sprintf("app.route:%d app.get:%d io.Copy io.copyBuffer "+side, i/2%7, i/2%1000, i/2%11)
	}
	data := build(b, stacks...)
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			_, err := pprof.ParseData(data)
			require.NoError(b, err)
		}
	})
	b.Run("report", func(b *testing.B) {
		for b.Loop() {
			p, err := Parse(data)
			require.NoError(b, err)
			require.Len(b, p.Report(nil).Lost(), 1000)
		}
	})
}
