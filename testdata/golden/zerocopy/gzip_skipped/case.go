// Package gzipskipped goes round the compressor that some of its replies have.
//
//golden:kernel=sendfile
package gzipskipped

import (
	"compress/gzip"
	"io"
	"net/http"

	"golden/internal/zerocopy"
	"golden/rig"
)

type compressor struct {
	http.ResponseWriter
	gz *gzip.Writer
}

func (c *compressor) Write(p []byte) (int, error) {
	if c.gz != nil {
		return c.gz.Write(p)
	}
	return c.ResponseWriter.Write(p)
}

func (c *compressor) ZeroCopyDestination() (any, io.Writer, func(int64)) { // want `bypass: the ZeroCopyDestination method of \*compressor`
	return c, c.ResponseWriter, nil
}

func compressed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &compressor{ResponseWriter: w}
		if r.Header.Get("X-Compress") != "" {
			c.gz = gzip.NewWriter(w)
			defer c.gz.Close()
		}
		next.ServeHTTP(c, r)
	})
}

func Run(e rig.Env) error {
	download := func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(zerocopy.Reply(w), r, e.File)
	}
	return http.ListenAndServe(e.HTTP, compressed(http.HandlerFunc(download)))
}
