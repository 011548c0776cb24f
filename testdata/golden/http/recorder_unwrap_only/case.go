// Package recorderunwraponly counts reply bytes in a wrapper that offers
// Unwrap. Only http.ResponseController follows Unwrap; io.Copy does not.
//
//golden:kernel=none fix=yes
package recorderunwraponly

import (
	"fmt"
	"net/http"

	"golden/rig"
)

type sizeWriter struct {
	http.ResponseWriter
	size int64
}

func (s *sizeWriter) Write(p []byte) (int, error) {
	n, err := s.ResponseWriter.Write(p)
	s.size += int64(n)
	return n, err
}

func (s *sizeWriter) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sw := &sizeWriter{ResponseWriter: w} // want `hidden: \*sizeWriter has no ReadFrom.*sendfile`
		http.ServeFile(sw, r, e.File)
		fmt.Println(sw.size)
	}))
}
