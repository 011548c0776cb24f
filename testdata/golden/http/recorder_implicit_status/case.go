// Package recorder_implicit_status records status and size around a handler
// that never calls WriteHeader. A forwarding ReadFrom must set the implicit
// 200 as Write does, and cannot name its parameter r.
//
//golden:kernel=none fix=yes
package recorder_implicit_status

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"golden/rig"
)

type recorder struct {
	http.ResponseWriter
	status int
	size   int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	if r.status == 0 {
		r.status = http.StatusOK
	}
	n, err := r.ResponseWriter.Write(p)
	r.size += n
	return n, err
}

func download(w http.ResponseWriter, path string, size int64) {
	f, err := os.Open(path)
	if err != nil {
		http.Error(w, "no such file", http.StatusNotFound)
		return
	}
	defer f.Close()
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	io.Copy(w, f)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		rec := &recorder{ResponseWriter: w} // want `hidden: \*recorder has no ReadFrom.*sendfile`
		download(rec, e.File, e.Size)
		fmt.Println(req.URL.Path, rec.status, rec.size)
	}))
}
