package wrapper_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// TestCodecIsJudgedByItsType has a Write that sends other bytes than it gets. Only a long one is cut off from its connection.
func TestCodecIsJudgedByItsType(t *testing.T) {
	for rounds, want := range map[int]stream.Kind{1: stream.TCP, bound.HeavyMethod / 2: stream.Memory} {
		got := destinations(t, `
			type codec struct { c net.Conn; state int }
			func (w *codec) Write(p []byte) (int, error) {
				`+strings.Repeat("w.state += int(p[0]); ", rounds)+`
				return w.c.Write([]byte{byte(w.state)})
			}
			func run() { c, _ := net.Dial("tcp", ""); io.Copy(&codec{c: c}, os.Stdin) }`)
		require.Len(t, got, 1)
		assert.Equal(t, want, got[0].End().Kind, "%d rounds", rounds)
	}
}
