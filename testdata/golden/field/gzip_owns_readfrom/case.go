// Package gzipownsreadfrom compresses every response, and has a ReadFrom that
// feeds the compressor so that nothing can go round it. The bytes are needed.
//
//golden:kernel=none
package gzipownsreadfrom

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"

	"golden/rig"
)

type deflating struct {
	http.ResponseWriter
	zw *gzip.Writer
}

func (d deflating) WriteHeader(code int) {
	d.Header().Del("Content-Length")
	d.Header().Set("Content-Encoding", "gzip")
	d.ResponseWriter.WriteHeader(code)
}

func (d deflating) Write(p []byte) (int, error) { return d.zw.Write(p) }

func (d deflating) ReadFrom(src io.Reader) (int64, error) { return io.Copy(d.zw, src) }

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		zw := gzip.NewWriter(w)
		http.ServeFile(deflating{w, zw}, r, e.File)
		fmt.Println(zw.Close())
	}))
}
