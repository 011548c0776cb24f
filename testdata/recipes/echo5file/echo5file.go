// Package echo5file is the recipe for echo v5.
package echo5file

import (
	"io"
	"net/http"

	"github.com/labstack/echo/v5"
	"github.com/zcvet/zcvet/zerocopy"
)

// ServeFile answers with the named file.
func ServeFile(c *echo.Context, name string) {
	w := c.Response()
	if own, ok := w.(*echo.Response); ok { // and not a middleware's
		w = zerocopy.Reply(echoWriter{own})
	}
	http.ServeFile(w, c.Request(), name)
}

type echoWriter struct{ *echo.Response }

func (w echoWriter) ZeroCopyDestination() (self any, beneath io.Writer, moved func(int64)) {
	return w, w.ResponseWriter, func(n int64) { w.Size += n }
}

// Serve shows the analysis a whole server.
func Serve(addr, name string) error {
	e := echo.New()
	e.GET("/", func(c *echo.Context) error {
		ServeFile(c, name)
		return nil
	})
	return http.ListenAndServe(addr, e)
}
