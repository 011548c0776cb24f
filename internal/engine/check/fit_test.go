package check

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

func TestLongNamesLeaveTheClaimWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func(part string) string { return strings.Repeat(part, 1+random.IntN(80)) }
	for range 200 {
		open := &stream.Stream{Kind: stream.Open, Kinds: []stream.Kind{stream.File, stream.TCP}}
		wrapper := &stream.Stream{Kind: stream.Wrapper, Name: "*" + name("Größe"), Inner: open, Layer: &stream.Layer{Module: name("m/")}}
		s := &stream.Sighting{Copy: stream.Copy{Src: wrapper, Dst: open}, Call: "http.ServeContent", At: stream.Site{File: name("f") + ".go", Line: 41}}
		loss := &dispatch.Loss{Syscalls: []string{"sendfile", "splice", "copy_file_range"}}
		message := compose(func(w wording) string {
			return w.fault(s.Copy, dispatch.Blocker{Layer: wrapper}) + ", so " + w.consequence(s, loss)
		})
		assert.LessOrEqual(t, utf8.RuneCountInString(message), MaxMessage)
		assert.Regexp(t, `^\*Größe.* has no WriteTo method, so http.ServeContent \(f.*\.go:41\) cannot use sendfile or splice or copy_file_range, if `, message)
	}
}

func TestFit(t *testing.T) {
	fits := strings.Repeat("é", MaxMessage)
	assert.Equal(t, fits, Fit(fits))
	assert.Equal(t, MaxMessage, utf8.RuneCountInString(Fit(strings.Repeat("é ", MaxMessage))), "no word is long")
}
