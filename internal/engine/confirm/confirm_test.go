package confirm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

const server = `
	type recorder struct{ http.ResponseWriter }
	func logged(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(recorder{w}, r) })
	}
	func auth(next http.HandlerFunc) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next(w, r) })
	}
	func api(http.ResponseWriter, *http.Request) {}
	func download(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "big") }
`

// outcome says what becomes of the recorder, which the graph always proposes for the download.
func outcome(t *testing.T, routes string) string {
	program, unit := lowertest.Unit(t, server+`func run() {
		mux := http.NewServeMux()
		var h http.Handler = mux
		`+routes+`
		http.ListenAndServe("", h)
	}`)
	result := confirm.Package(program, unit, confirm.AllProofs)
	require.Empty(t, result.Faults)
	require.NotEmpty(t, result.Sightings)
	wrapped := slices.DeleteFunc(result.Sightings, func(s *stream.Sighting) bool { return s.Dst.Kind != stream.Wrapper })
	switch {
	case len(wrapped) == 0:
		return "refuted"
	case slices.ContainsFunc(wrapped, func(s *stream.Sighting) bool { return !s.Undecided }):
		return "confirmed"
	}
	return "undecided"
}

func TestOutcomes(t *testing.T) {
	const apart = `mux.Handle("/api/", logged(auth(api))); mux.Handle("/dl/", auth(download))` + "\n"
	onlyIf := func(test string) string {
		return `mux.Handle("/api/", auth(api)); mux.Handle("/dl/", auth(download))
			h = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if ` + test + ` { w = recorder{w} }
				mux.ServeHTTP(w, r)
			})`
	}
	var unrelated strings.Builder
	for i := range 500 {
		fmt.Fprintf(&unrelated, "mux.Handle(\"/%d\", logged(auth(api)))\n", i)
	}
	for name, test := range map[string]struct{ routes, want string }{
		"over the download":       {`mux.Handle("/dl/", logged(auth(download)))`, "confirmed"},
		"over another route":      {apart, "refuted"},
		"over 500 other routes":   {unrelated.String() + apart, "refuted"},
		"for another prefix":      {onlyIf(`strings.HasPrefix(r.URL.Path, "/api/")`), "refuted"},
		"for its prefix":          {onlyIf(`strings.HasPrefix(r.URL.Path, "/dl/")`), "confirmed"},
		"for some header":         {onlyIf(`r.Header.Get("X") != ""`), "confirmed"},
		"for paths that we guess": {onlyIf(`strings.Contains(r.URL.Path, "api")`), "undecided"},
	} {
		assert.Equal(t, test.want, outcome(t, test.routes), name)
	}
}
