// Package echo4file is the recipe for echo v4.
package echo4file

import (
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/zcvet/zcvet/zerocopy"
)

// ServeFile answers with the named file.
func ServeFile(c echo.Context, name string) {
	http.ServeFile(zerocopy.Reply(echoWriter{c.Response()}), c.Request(), name)
}

type echoWriter struct{ *echo.Response }

func (w echoWriter) ZeroCopyDestination() (self any, beneath io.Writer, moved func(int64)) {
	return w, w.Writer, func(n int64) { w.Size += n }
}

// Serve shows the analysis a whole server.
func Serve(addr, name string) error {
	e := echo.New()
	e.GET("/", func(c echo.Context) error {
		ServeFile(c, name)
		return nil
	})
	return e.Start(addr)
}
