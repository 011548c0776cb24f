// Package ginfile is the recipe for gin.
package ginfile

import (
	"fmt"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/zcvet/zcvet/zerocopy"
)

// ServeFile stands in for c.File.
func ServeFile(c *gin.Context, name string) {
	w := &ginWriter{ResponseWriter: c.Writer}
	http.ServeFile(zerocopy.Reply(w), c.Request, name)
	if w.moved > 0 {
		c.Writer = w // for the size in the log
	}
}

type ginWriter struct {
	gin.ResponseWriter
	moved int
}

func (w *ginWriter) Size() int { return w.ResponseWriter.Size() + w.moved }

func (w *ginWriter) ZeroCopyDestination() (self any, beneath io.Writer, moved func(int64)) {
	own, ok := w.ResponseWriter.(interface{ Unwrap() http.ResponseWriter })
	if !ok || fmt.Sprintf("%T", own) != "*gin.responseWriter" {
		return w, nil, nil // a middleware's, which may need the bytes
	}
	return w, own.Unwrap(), func(n int64) { w.moved += int(n) }
}

// Serve shows the analysis a whole server.
func Serve(addr, name string) error {
	r := gin.Default()
	r.GET("/", func(c *gin.Context) { ServeFile(c, name) })
	return r.Run(addr)
}
