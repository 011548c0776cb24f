package misuse_test

import (
	"fmt"
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/misuse"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

type noIgnores struct{}

func (noIgnores) At(check.Name, stream.Site) bool       { return false }
func (noIgnores) OnType(check.Name, *stream.Layer) bool { return false }

// assertFindings holds each body, in its frame, to a part of its one finding's message. An empty part stands for no finding.
func assertFindings(t *testing.T, name check.Name, frame string, bodies map[string]string) {
	t.Helper()
	for body, want := range bodies {
		p := lowertest.Check(t, fmt.Sprintf(frame, body))
		site := func(pos, end token.Pos) stream.Site {
			return stream.Site{File: "p.go", Offset: int(pos), End: int(end)}
		}
		source := misuse.Read(&misuse.Package{Fset: p.Fset, Files: p.Files, Info: p.Info, Site: site})
		findings, _ := check.Run(check.Config{Checks: check.Set{name: true}}, &check.Input{Source: source, Ignores: noIgnores{}})
		require.Empty(t, source.Faults, body)
		if want == "" {
			assert.Empty(t, findings, body)
			continue
		}
		require.Len(t, findings, 1, body)
		assert.Contains(t, findings[0].Message, want, body)
	}
}

func TestPathsAfterACall(t *testing.T) {
	const (
		frame = `func send(out, in, left int) error { %s; return nil }
			func once(out, in, left int) (int, error) { return syscall.Sendfile(out, in, nil, left) }
			func ended(n int) bool { return n == 0 }`
		call = `n, err := once(out, in, left); if err != nil { return err }; `
	)
	assertFindings(t, "syscall", frame, map[string]string{
		`for left > 0 { ` + call + `left -= n }`:                                   "never ends",
		`for left > 0 { ` + call + `if n < 0 { break }; left -= n }`:               "never ends",
		`for left > 0 { ` + call + `if n == 0 { break }; left -= n }`:              "",
		`for left > 0 { ` + call + `if ended(n) { break }; left -= n }`:            "",
		`for tries := 0; left > 0 && tries < 9; tries++ { ` + call + `left -= n }`: "",
		call + `_ = n`: "nothing acts on its count",
		call + `if n < left { return io.ErrShortWrite }`:             "",
		`if _, err := once(out, in, 512); err != nil { return err }`: "",
	})
}

func TestOriginsOfAnOperand(t *testing.T) {
	const frame = `func send(w io.Writer, r io.Reader, given []byte) { %s; io.CopyBuffer(w, r, buf) }
		func empty() []byte { return make([]byte, 0, 1<<16) }
		var pool = sync.Pool{New: func() any { return empty() }}`
	assertFindings(t, "buffer", frame, map[string]string{
		`buf := make([]byte, 0, 1<<16)`:                        "length zero",
		`buf := empty()`:                                       "length zero",
		`buf := pool.Get().([]byte)`:                           "length zero",
		`buf := given[:0]`:                                     "length zero",
		`buf := given`:                                         "",
		`buf := empty()[:1<<10]`:                               "",
		`buf := empty(); if given != nil { buf = given }`:      "",
		`buf := empty(); func(b *[]byte) { *b = given }(&buf)`: "",
	})
}
