package profile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"
)

// MaxSize bounds a profile, before and after it is unpacked. That of a busy
// server takes a few MiB.
const MaxSize = 128 << 20

var errTooLarge = fmt.Errorf("the profile is larger than %d MiB", MaxSize>>20)

// A Profile is a CPU profile.
type Profile struct {
	samples []*pprof.Sample
	value   int           // the index of CPU time in a sample's values
	unit    time.Duration // of that value
	cpu     time.Duration
	frames  map[*pprof.Location][]*frame // callers first
}

// Open reads a CPU profile in pprof's format. The path "-" stands for standard input.
func Open(path string) (*Profile, error) {
	if path == "-" {
		return read("standard input", os.Stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return read(path, f)
}

func read(path string, f *os.File) (*Profile, error) {
	if info, err := f.Stat(); err == nil && info.Size() > MaxSize {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := readAll(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if len(data) > MaxSize {
		return nil, errTooLarge
	}
	return data, err
}

// Parse decodes a CPU profile.
func Parse(data []byte) (*Profile, error) {
	// The library would unpack it too, but with no bound.
	if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, err = readAll(packed)
		if errors.Is(err, errTooLarge) {
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
		}
	}
	if len(data) == 0 {
		return nil, errors.New("the file is empty; a CPU profile is written only when profiling stops")
	}
	raw, err := pprof.ParseUncompressed(data)
	if err != nil || raw.CheckValid() != nil || len(raw.SampleType) == 0 {
		return nil, errors.New("not a profile in pprof's binary format; /debug/pprof/profile gives one")
	}
	p := &Profile{samples: raw.Sample}
	p.value, p.unit = cpuValue(raw)
	if p.value < 0 {
		var types []string
		for _, t := range raw.SampleType {
			types = append(types, fmt.Sprintf("%q", t.Type))
		}
		return nil, fmt.Errorf("not a CPU profile: it measures %s; /debug/pprof/profile gives one", strings.Join(types, ", "))
	}
	for _, s := range raw.Sample {
		if s.Value[p.value] < 0 {
			return nil, errors.New("the profile has negative times, as the difference of two has")
		}
		p.cpu += p.timeOf(s)
	}
	if p.cpu <= 0 {
		return nil, errors.New("the profile has no samples; take it while the program is under load")
	}
	if len(raw.Function) == 0 {
		return nil, errors.New("the profile has no function names; go tool pprof -proto BINARY FILE adds them")
	}
	p.frames = framesOf(raw)
	return p, nil
}

// cpuValue returns the index of the value that measures CPU time, or -1, and its unit.
func cpuValue(p *pprof.Profile) (index int, unit time.Duration) {
	isCPU := func(t *pprof.ValueType) bool { return t != nil && t.Type == "cpu" && t.Unit == "nanoseconds" }
	index = slices.IndexFunc(p.SampleType, isCPU)
	if index >= 0 || !isCPU(p.PeriodType) {
		return index, time.Nanosecond
	}
	// Some profilers only count the samples, and say how far apart they were taken.
	isCount := func(t *pprof.ValueType) bool { return t.Type == "samples" && t.Unit == "count" }
	return slices.IndexFunc(p.SampleType, isCount), time.Duration(p.Period)
}

func (p *Profile) timeOf(s *pprof.Sample) time.Duration {
	return time.Duration(s.Value[p.value]) * p.unit
}
