// Package readfromskipsbookkeeping forwards ReadFrom without doing what its
// Write does. It keeps sendfile, but logs status 0 and size 0 for a full
// response.
//
//golden:kernel=sendfile
package readfromskipsbookkeeping

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"golden/rig"
)

type audit struct {
	http.ResponseWriter
	status int
	size   int
}

func (a *audit) Write(p []byte) (int, error) {
	if a.status == 0 {
		a.status = http.StatusOK
	}
	n, err := a.ResponseWriter.Write(p)
	a.size += n
	return n, err
}

func (a *audit) ReadFrom(src io.Reader) (int64, error) { // want `bypass: .*ReadFrom method of \*audit .*round its Write`
	if rf, ok := a.ResponseWriter.(io.ReaderFrom); ok {
		return rf.ReadFrom(src)
	}
	return io.Copy(a.ResponseWriter, src)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer f.Close()
		w.Header().Set("Content-Length", strconv.FormatInt(e.Size, 10))
		a := &audit{ResponseWriter: w}
		_, err = io.Copy(a, f)
		fmt.Println(a.status, a.size, err)
	}))
}
