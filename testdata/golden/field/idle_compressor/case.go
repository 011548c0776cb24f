// Package idlecompressor compresses text only. A binary file passes through
// untouched, but loses sendfile to a wrapper that needs the bytes of other
// responses.
//
//golden:kernel=none
package idlecompressor

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"

	"golden/rig"
)

type encoder struct {
	http.ResponseWriter
	zw *gzip.Writer // nil unless the body is text
}

func (c *encoder) WriteHeader(code int) {
	if h := c.Header(); strings.HasPrefix(h.Get("Content-Type"), "text/") {
		h.Del("Content-Length")
		h.Set("Content-Encoding", "gzip")
		c.zw = gzip.NewWriter(c.ResponseWriter)
	}
	c.ResponseWriter.WriteHeader(code)
}

func (c *encoder) Write(p []byte) (int, error) {
	if c.zw != nil {
		return c.zw.Write(p)
	}
	return c.ResponseWriter.Write(p)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		enc := &encoder{ResponseWriter: w} // want `hidden: \*encoder has no ReadFrom.*for the replies that it leaves alone`
		http.ServeFile(enc, r, e.File)
		if enc.zw != nil {
			enc.zw.Close()
		}
		fmt.Println("compressed:", enc.zw != nil)
	}))
}
