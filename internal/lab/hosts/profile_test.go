package hosts

import (
	"os"
	"testing"

	pprof "github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// writeProfile writes a profile in which Send copies through *counter, on a build server.
func writeProfile(t *testing.T, path string) {
	p := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
	frame := func(name, file string) *pprof.Location {
		fn := &pprof.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: file}
		l := &pprof.Location{ID: fn.ID, Line: []pprof.Line{{Function: fn, Line: 1}}}
		p.Function, p.Location = append(p.Function, fn), append(p.Location, l)
		return l
	}
	send, copying := frame("send.Send", "/build/send.go"), frame("io.Copy", "/go/src/io/io.go")
	for _, stack := range [][]*pprof.Location{
		{frame("os.(*File).Read", "/go/src/os/file.go"), frame("send.(*counter).Read", "/build/send.go"), copying, send},
		{frame("net.(*conn).Write", "/go/src/net/net.go"), copying, send},
		{send},
		{send},
	} {
		p.Sample = append(p.Sample, &pprof.Sample{Location: stack, Value: []int64{1e9}})
	}
	f, err := os.Create(path)
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, p.Write(f))
}

func TestProfile(t *testing.T) {
	t.Parallel()
	sh := lossy(t)
	writeProfile(t, sh.path("cpu.pprof"))
	assert.Regexp(t, `(?s)^ 50.0%   2.00s  send.go:\d+: io.Copy could use sendfile\n.*finding:.*fix:`,
		sh.expect(3, zcvet(t), "profile", "cpu.pprof", ".").stdout)
	assert.Contains(t, sh.expect(3, zcvet(t), "profile", "-format=json", "cpu.pprof").stdout, `"file": "/build/send.go"`)
	assert.Regexp(t, `(?s)\n  1.1 [^\n]*\[50.0% of the profile\].*\[not in the profile\]`,
		sh.expect(3, zcvet(t), "report", "-profile=cpu.pprof").stdout)

	noSource := sh.expect(1, zcvet(t), "profile", "cpu.pprof", "./missing")
	assert.Contains(t, noSource.stdout, "could use sendfile")
	assert.Contains(t, noSource.stderr, "missing")

	drivertest.Write(t, sh.path("cpu.pprof"), "404 page not found\n")
	assert.Regexp(t, `^zcvet: cpu.pprof: not a profile.*\n$`, sh.expect(1, zcvet(t), "profile", "cpu.pprof").stderr)
}
