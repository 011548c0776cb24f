// Package gzipmiddleware compresses every reply in a ResponseWriter wrapper.
// The compressor needs the bytes.
//
//golden:kernel=none
package gzipmiddleware

import (
	"compress/gzip"
	"net/http"

	"golden/rig"
)

type gzipWriter struct {
	http.ResponseWriter
	zw *gzip.Writer
}

func (g gzipWriter) Write(p []byte) (int, error) { return g.zw.Write(p) }

func compressed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zw := gzip.NewWriter(w)
		defer zw.Close()
		next.ServeHTTP(gzipWriter{w, zw}, r)
	})
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, compressed(http.FileServer(http.Dir(e.Dir))))
}
