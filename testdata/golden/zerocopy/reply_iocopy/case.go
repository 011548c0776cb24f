// Package replyiocopy leaves it to io.Copy to find the ReadFrom of a Reply.
//
//golden:kernel=sendfile
package replyiocopy

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"golden/internal/zerocopy"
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
		rec := &recorder{ResponseWriter: w}
		next.ServeHTTP(rec, r)
		fmt.Println(rec.status, rec.size)
	})
}

func Run(e rig.Env) error {
	download := func(w http.ResponseWriter, r *http.Request) {
		src, err := os.Open(e.File)
		if err != nil {
			panic(err)
		}
		defer src.Close()
		w.Header().Set("Content-Length", strconv.FormatInt(e.Size, 10))
		//zcvet:require
		io.Copy(zerocopy.Reply(w), src)
	}
	return http.ListenAndServe(e.HTTP, logged(http.HandlerFunc(download)))
}
