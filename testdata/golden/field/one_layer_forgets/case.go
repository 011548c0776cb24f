// Package onelayerforgets stacks two middlewares. The one next to the file
// server forwards ReadFrom when it can, but the tracing one beneath it has
// none, so the fallback always runs.
//
//golden:kernel=none fix=unsafe
package onelayerforgets

import (
	"fmt"
	"io"
	"net/http"

	"golden/rig"
)

type spanWriter struct {
	http.ResponseWriter
	failed bool
}

func (s *spanWriter) WriteHeader(code int) {
	s.failed = code >= 500
	s.ResponseWriter.WriteHeader(code)
}

func traced(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := &spanWriter{ResponseWriter: w} // want `hidden: \*spanWriter has no ReadFrom.*sendfile`
		next.ServeHTTP(s, r)
		fmt.Println("failed:", s.failed)
	})
}

type sizeWriter struct {
	http.ResponseWriter
	size int64
}

func (s *sizeWriter) Write(p []byte) (int, error) {
	n, err := s.ResponseWriter.Write(p)
	s.size += int64(n)
	return n, err
}

func (s *sizeWriter) ReadFrom(src io.Reader) (int64, error) {
	rf, ok := s.ResponseWriter.(io.ReaderFrom)
	if !ok {
		return io.Copy(struct{ io.Writer }{s}, src)
	}
	n, err := rf.ReadFrom(src)
	s.size += n
	return n, err
}

func sized(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := &sizeWriter{ResponseWriter: w}
		next.ServeHTTP(s, r)
		fmt.Println("size:", s.size)
	})
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, traced(sized(http.FileServer(http.Dir(e.Dir)))))
}
