package profile

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var lossStacks = []string{"app.get:7 io.Copy app.(*counter).Read os.(*File).Read", "app.get:7 io.Copy net.(*conn).Write"}

// edited returns the profile of lossStacks, as another profiler or build might write it.
func edited(t *testing.T, edit func(*pprof.Profile)) *pprof.Profile {
	p, err := pprof.ParseData(build(t, lossStacks...))
	require.NoError(t, err)
	p.PeriodType, p.Period = &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}, int64(10*time.Millisecond)
	edit(p)
	return p
}

func onlyLoss(t *testing.T, raw *pprof.Profile) *Copy {
	var b bytes.Buffer
	require.NoError(t, raw.Write(&b))
	p, err := Parse(b.Bytes())
	require.NoError(t, err)
	r := p.Report(nil)
	require.Len(t, r.Copies, 1)
	require.Len(t, r.Lost(), 1)
	return r.Copies[0]
}

func TestSamplesThatAreOnlyCounted(t *testing.T) {
	p := edited(t, func(p *pprof.Profile) {
		p.SampleType[0] = &pprof.ValueType{Type: "samples", Unit: "count"}
		p.Sample[0].Value[0], p.Sample[1].Value[0] = 3, 4
	})
	assert.Equal(t, 70*time.Millisecond, onlyLoss(t, p).CPU)
}

func TestMergedBuilds(t *testing.T) {
	var builds []*pprof.Profile
	for _, root := range []string{"", "/usr/local/go/src/", "/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.26.1.linux-amd64/src/"} {
		builds = append(builds, edited(t, func(p *pprof.Profile) {
			for _, f := range p.Function {
				if f.Filename != "app/x.go" {
					f.Filename = root + f.Filename
				}
			}
		}))
	}
	merged, err := pprof.Merge(builds)
	require.NoError(t, err)
	assert.Equal(t, 600*time.Millisecond, onlyLoss(t, merged).CPU)
}

func TestRefusedCopyIsNoLoss(t *testing.T) {
	const readFrom = " os.(*File).ReadFrom io.Copy os.(*File)."
	bare := "app.get:7 io.Copy os.(*File).WriteTo io.Copy" + readFrom
	assert.Contains(t, summary(report(t, bare+"Read", bare+"Write").Copies[0]), "needed the kernel refused")
	// A wrapper such as struct{ io.Reader } has no frame, but hides the WriteTo.
	hidden := "app.get:7 io.Copy" + readFrom
	assert.Len(t, report(t, hidden+"Read", hidden+"Write").Lost(), 1)
}

func TestStandardInput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cpu.pprof")
	require.NoError(t, os.WriteFile(path, build(t, lossStacks...), 0o600))
	f, err := os.Open(path)
	require.NoError(t, err)
	defer f.Close()
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	os.Stdin = f
	p, err := Open("-")
	require.NoError(t, err)
	assert.Len(t, p.Report(nil).Lost(), 1)
}
