package dispatch

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

var ends = map[string]stream.Stream{
	"file": {Kind: stream.File}, "append": {Kind: stream.AppendFile}, "pipe": {Kind: stream.Pipe},
	"tcp": {Kind: stream.TCP}, "unix": {Kind: stream.Unix}, "memory": {Kind: stream.Memory}, "unknown": {},
	"conn":   {Kind: stream.Open, Open: true, IsConn: true, Kinds: []stream.Kind{stream.TCP, stream.Unix}},
	"writer": {Kind: stream.Open, Open: true, Kinds: []stream.Kind{stream.TCP, stream.File}},
}

var (
	wrapped = &stream.Stream{Kind: stream.Wrapped}
	arg     = &stream.Stream{Kind: stream.Arg}
)

func layer(side stream.Side, name string) stream.Stream {
	wrapper := func(l stream.Layer) stream.Stream { return stream.Stream{Kind: stream.Wrapper, Layer: &l} }
	method := func(branches ...stream.Branch) stream.Stream {
		return wrapper(stream.Layer{Transfer: &stream.Method{Branches: branches, Site: stream.Site{File: "p.go"}}})
	}
	forward := stream.Branch{Copy: stream.Between(side, wrapped, arg)}
	descriptor := &stream.Method{Branches: []stream.Branch{{Copy: stream.Copy{Src: wrapped}}}}
	switch name {
	case "limit":
		return stream.Stream{Kind: stream.Limit}
	case "reply":
		return stream.Stream{Kind: stream.Response, Length: stream.LengthSet}
	case "chunked":
		return stream.Stream{Kind: stream.Response, Length: stream.LengthMissing}
	case "unsure":
		return stream.Stream{Kind: stream.Response}
	case "upload":
		return stream.Stream{Kind: stream.Request, Length: stream.LengthSet}
	case "plain", "other":
		return wrapper(stream.Layer{})
	case "hash":
		return wrapper(stream.Layer{Use: stream.Needs})
	case "forward":
		return method(forward)
	case "fd":
		return wrapper(stream.Layer{SyscallConn: descriptor})
	case "unclear":
		return wrapper(stream.Layer{Transfer: &stream.Method{Unclear: "is out of sight"}})
	case "recursive":
		return method(stream.Branch{Copy: stream.Between(side, &stream.Stream{Kind: stream.Self}, arg)})
	case "mixed":
		return method(forward, stream.Branch{Copy: stream.Copy{Op: stream.Loop, Dst: forward.Dst, Src: forward.Src}})
	case "iftcp":
		forward.When = []stream.Test{{Hole: wrapped, Type: "*net.TCPConn", Holds: true}}
		return method(forward)
	}
	key := map[string]string{
		"bufio": [...]string{known.BufReader, known.BufWriter}[side],
		"nop":   known.NopCloser, "multi": known.MultiReader, "section": "*io.SectionReader",
	}[name]
	return wrapper(*known.Types[key].Layer)
}

// build makes a stream from the names of its parts, the outermost first.
func build(side stream.Side, parts string) *stream.Stream {
	name, rest, isLayer := strings.Cut(strings.TrimSpace(parts), " ")
	s := ends[name]
	if isLayer {
		s = layer(side, name)
		s.Inner = build(side, rest)
		s.Height = s.Inner.Height + 1
	}
	s.Name = name
	return &s
}

// parse makes an io.Copy from "SOURCE > DESTINATION".
func parse(text string) stream.Copy {
	src, dst, _ := strings.Cut(text, ">")
	return stream.Copy{Src: build(stream.Source, src), Dst: build(stream.Destination, dst)}
}

func short(v Verdict) string {
	return [...]string{Unknown: "?", UserSpace: "-", Kernel: v.Syscall}[v.Outcome]
}

var syscalls = strings.NewReplacer("sf", "sendfile", "sp", "splice", "cfr", "copy_file_range")

func TestBareEnds(t *testing.T) {
	to := strings.Fields("file append pipe tcp unix memory")
	for from, row := range map[string]string{
		"file":   "cfr - -  sf sf -",
		"tcp":    "sp  - sp sp sp -",
		"unix":   "sp  - sp sp -  -",
		"pipe":   "-   - -  -  -  -",
		"memory": "-   - -  -  -  -",
	} {
		for i, want := range strings.Fields(syscalls.Replace(row)) {
			assert.Equal(t, want, short(Newest.Simulate(parse(from+">"+to[i]))), "%s to %s", from, to[i])
		}
	}
}

// TestWrappers has measured cells. A star marks one that is "-" before Go 1.25.
func TestWrappers(t *testing.T) {
	pairs := strings.Fields("file>tcp file>unix file>file tcp>tcp tcp>unix tcp>file unix>tcp unix>file")
	for _, row := range []struct{ src, dst, cells string }{
		{"bufio", "", "sf sf cfr sp sp sp sp sp"},
		{"multi", "", "sf sf cfr sp sp sp sp sp"},
		{"forward", "", "sf sf cfr sp sp sp sp sp"},
		{"nop", "", "sf sf cfr sp sp sp - -"},
		{"fd", "", "sf* - - - - sp - sp"},
		{"plain", "", "- - - - - - - -"},
		{"section", "", "- - - - - - - -"},
		{"limit", "", "sf - cfr sp - sp sp sp"},
		{"bufio limit", "", "sf - cfr sp - sp sp sp"},
		{"nop limit", "", "- - - - - - - -"},
		{"limit limit", "", "- - - - - - - -"},
		{"limit forward", "", "- - - - - - - -"},
		{"limit fd", "", "sf* - - - - sp - sp"},
		{"", "bufio", "sf* - cfr sp - sp sp sp"},
		{"", "forward", "sf* - cfr sp - sp sp sp"},
		{"", "fd", "sf sf - - - - - -"},
		{"limit", "fd", "- - - - - - - -"},
		{"", "plain", "- - - - - - - -"},
	} {
		for i, cell := range strings.Fields(syscalls.Replace(row.cells)) {
			src, dst, _ := strings.Cut(pairs[i], ">")
			text := row.src + " " + src + " > " + row.dst + " " + dst
			for v := Oldest; v <= Newest; v++ {
				want, starred := strings.CutSuffix(cell, "*")
				if starred && v < 25 {
					want = "-"
				}
				assert.Equal(t, want, short(v.Simulate(parse(text))), "%s on %s", text, v)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	for text, want := range map[string]string{
		"limit file > reply tcp":       "sendfile",
		"limit file > chunked tcp":     "-",
		"limit file > unsure tcp":      "?",
		"plain file > unsure tcp":      "-",
		"limit file > reply plain tcp": "-",
		"limit file > reply unix":      "-",

		"unknown > tcp":        "?",
		"file > unknown":       "?",
		"plain unknown > tcp":  "-",
		"fd unknown > tcp":     "?",
		"unclear file > tcp":   "?",
		"recursive file > tcp": "?",
		"mixed file > tcp":     "?",
		"file > iftcp tcp":     "sendfile",
		"file > iftcp file":    "-",
		"file > iftcp unknown": "?",

		"file > conn":       "sendfile",
		"conn > unix":       "splice",
		"plain file > conn": "-",

		strings.Repeat("forward ", 10) + "file > tcp":                  "sendfile",
		strings.Repeat("forward ", bound.DispatchSteps) + "file > tcp": "?",
	} {
		plain, explained := Newest.Simulate(parse(text)), Newest.Explain(parse(text))
		assert.Equal(t, want, short(plain), text)
		assert.Equal(t, plain.Outcome != Kernel, plain.Reason != "", "%s: a reason for all but the kernel", text)
		assert.Equal(t, want, short(explained), text)
		assert.Empty(t, plain.Steps, text)
		if want != "?" {
			assert.NotEmpty(t, explained.Steps, text)
		}
	}
}

func TestOperations(t *testing.T) {
	for _, test := range []struct {
		op         stream.Op
		text, want string
	}{
		{stream.IOCopy, "bufio file > file", "copy_file_range"},
		{stream.ReadFrom, "bufio file > file", "-"},
		{stream.ReadFrom, "bufio file > tcp", "sendfile"},
		{stream.WriteTo, "file > unix", "sendfile"},
		{stream.ReadFrom, "file > upload tcp", "sendfile"},
		{stream.ReadFrom, "nop file > upload tcp", "-"},
		{stream.ReadFrom, "limit file > upload tcp", "-"},
		{stream.Loop, "file > tcp", "-"},
	} {
		c := parse(test.text)
		c.Op = test.op
		assert.Equal(t, test.want, short(Newest.Simulate(c)), test)
	}
}

func TestSkips(t *testing.T) {
	for text, want := range map[string][]string{
		"forward file > fd tcp": {"forward WriteTo", "fd SyscallConn"},
		"file > forward tcp":    {"forward ReadFrom"},
		"fd file > file":        nil, // the descriptor is of no use here
		"plain file > tcp":      nil,
	} {
		var got []string
		for _, skip := range Newest.Simulate(parse(text)).Skips {
			got = append(got, skip.Wrapper.Name+" "+skip.Name)
		}
		assert.Equal(t, want, got, text)
	}
}

func TestBlame(t *testing.T) {
	for text, want := range map[string]struct {
		blockers, syscalls string
		needed, chunked    bool
	}{
		"plain file > tcp":               {"plain", "sendfile", false, false},
		"plain tcp > other tcp":          {"plain other", "splice", false, false},
		"forward plain other file > tcp": {"plain other", "sendfile", false, false},
		"limit limit file > file":        {"limit", "copy_file_range", false, false},
		"limit bufio tcp > tcp":          {"bufio", "splice", false, false},
		"section file > tcp":             {"section", "sendfile", false, false},
		"plain hash file > tcp":          {"plain hash", "sendfile", true, false},
		"plain file > writer":            {"plain", "sendfile copy_file_range", false, false},
		"file > chunked tcp":             {"", "sendfile", false, true},
		"file > plain chunked tcp":       {"plain", "sendfile", false, true},
	} {
		loss := Newest.Blame(parse(text))
		require.NotNil(t, loss, text)
		var blockers []string
		for _, b := range loss.Blockers {
			blockers = append(blockers, b.Layer.Name)
		}
		assert.Equal(t, want.blockers, strings.Join(blockers, " "), text)
		assert.Equal(t, want.syscalls, strings.Join(loss.Syscalls, " "), text)
		assert.Equal(t, want.needed, loss.Needed, text)
		assert.Equal(t, want.chunked, loss.Chunked, text)
	}
	for text, why := range map[string]string{
		"forward file > tcp":  "it keeps its path",
		"plain file > append": "the bare ends have no path",
		"plain pipe > tcp":    "the bare ends have no path",
		"limit file > unix":   "something has to stop the copy",
		"section file > unix": "a limit in its place loses it too",
		"plain unknown > tcp": "the source may be anything",
		"unclear file > tcp":  "the method may forward",
		"file > forward conn": "one kind of connection keeps it",
	} {
		assert.Nil(t, Newest.Blame(parse(text)), "%s: %s", text, why)
	}
}

func TestReplyLimitsItsSource(t *testing.T) {
	for src, want := range map[string][2]string{
		"file":       {"sendfile", "sendfile"},
		"limit file": {"sendfile", "sendfile"},
		"bufio file": {"sendfile", "-"}, // the limit hides its WriteTo
	} {
		c := parse(src + " > reply tcp")
		c.Op = stream.ReadFrom
		assert.Equal(t, want, [2]string{short(Version(26).Simulate(c)), short(Version(27).Simulate(c))}, src)
	}
}
