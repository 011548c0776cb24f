// Package replyforgotten opts in, but does not pass a Reply.
//
//golden:kernel=none
package replyforgotten

import (
	"fmt"
	"io"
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
	if r.status == 0 {
		r.status = http.StatusOK
	}
	n, err := r.ResponseWriter.Write(p)
	r.size += int64(n)
	return n, err
}

func (r *recorder) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return r, r.ResponseWriter, func(n int64) { r.size += n }
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec := &recorder{ResponseWriter: w} // want `hidden: \*recorder gives way only to package zerocopy.*zerocopy.Reply`
		next.ServeHTTP(rec, r)
		fmt.Println(rec.status, rec.size)
	})
}

func Run(e rig.Env) error {
	download := func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, e.File)
	}
	return http.ListenAndServe(e.HTTP, logged(http.HandlerFunc(download)))
}
