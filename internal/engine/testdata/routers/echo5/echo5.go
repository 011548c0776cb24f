// Package echo5 serves a file through echo's own writer.
package echo5

import (
	"net/http"

	"github.com/labstack/echo/v5"
)

func Serve() {
	e := echo.New()
	e.GET("/data", func(c *echo.Context) error { return c.JSON(http.StatusOK, 1) })
	e.GET("/big", func(c *echo.Context) error {
		return c.File("big") // want `upstream: .*\*echo.Response \(in github.com/labstack/echo/v5\) has no ReadFrom.*sendfile`
	})
	http.ListenAndServe("127.0.0.1:0", e)
}
