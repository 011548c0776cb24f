package display

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	for length, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1050 * time.Millisecond: "\r\x1b[Kzcvet: 3 of 8 packages\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			p := ShowProgress(&out)
			p.Set(3, 8)
			time.Sleep(length)
			p.Stop()
			assert.Equal(t, want, out.String())
		})
	}
}
