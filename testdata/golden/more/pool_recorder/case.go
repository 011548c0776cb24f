// Package pool_recorder takes its status recorder from a sync.Pool. It has no
// ReadFrom, so sendfile is lost.
//
//golden:kernel=none fix=yes
package pool_recorder

import (
	"log"
	"net/http"
	"sync"

	"golden/rig"
)

type statusWriter struct {
	http.ResponseWriter
	code int
}

func (s *statusWriter) WriteHeader(code int) {
	s.code = code
	s.ResponseWriter.WriteHeader(code)
}

var recorders = sync.Pool{New: func() any { return new(statusWriter) }}

func Run(e rig.Env) error {
	files := http.FileServer(http.Dir(e.Dir))
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sw := recorders.Get().(*statusWriter) // want `hidden: \*statusWriter has no ReadFrom.*sendfile`
		defer recorders.Put(sw)
		sw.ResponseWriter, sw.code = w, http.StatusOK
		files.ServeHTTP(sw, r)
		log.Println(sw.code)
	}))
}
