// Package readfromcallsitself forwards ReadFrom to the server's writer and
// keeps sendfile. Its fallback copies to the wrapper itself, which would
// recurse without end on a writer that has no ReadFrom.
//
//golden:kernel=sendfile
package readfromcallsitself

import (
	"fmt"
	"io"
	"net/http"

	"golden/rig"
)

type tally struct {
	http.ResponseWriter
	total int64
}

func (t *tally) Write(p []byte) (int, error) {
	n, err := t.ResponseWriter.Write(p)
	t.total += int64(n)
	return n, err
}

func (t *tally) ReadFrom(src io.Reader) (int64, error) {
	fast, ok := t.ResponseWriter.(io.ReaderFrom)
	if !ok {
		return io.Copy(t, src) // want `bypass: .*ReadFrom method of \*tally again`
	}
	n, err := fast.ReadFrom(src)
	t.total += n
	return n, err
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t := &tally{ResponseWriter: w}
		http.ServeFile(t, r, e.File)
		fmt.Println(t.total)
	}))
}
