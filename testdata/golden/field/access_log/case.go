// Package accesslog logs the status and size of each file it serves. The
// recorder offers Unwrap, but io.Copy looks only for ReadFrom, so sendfile is
// lost.
//
//golden:kernel=none fix=yes
package accesslog

import (
	"fmt"
	"net/http"

	"golden/rig"
)

type recorder struct {
	http.ResponseWriter
	status int
	size   int64
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	n, err := r.ResponseWriter.Write(p)
	r.size += int64(n)
	return n, err
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec := &recorder{ResponseWriter: w, status: http.StatusOK} // want `hidden: \*recorder has no ReadFrom.*sendfile`
		next.ServeHTTP(rec, r)
		fmt.Println(r.Method, r.URL.Path, rec.status, rec.size)
	})
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, logged(http.FileServer(http.Dir(e.Dir))))
}
