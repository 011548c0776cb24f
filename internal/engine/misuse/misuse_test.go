package misuse_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/misuse"
)

// assertFindings holds each body, in its frame, to a part of its one finding's message. An empty part stands for no finding.
func assertFindings(t *testing.T, name check.Name, frame string, bodies map[string]string) {
	t.Helper()
	for body, want := range bodies {
		p := lowertest.Check(t, fmt.Sprintf(frame, body))
		findings, _ := misuse.Run(check.Config{Checks: check.Set{name: true}}, &misuse.Package{Fset: p.Fset, Files: p.Files, Info: p.Info})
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
	assertFindings(t, check.Syscall, frame, map[string]string{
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
	assertFindings(t, check.Buffer, frame, map[string]string{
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
