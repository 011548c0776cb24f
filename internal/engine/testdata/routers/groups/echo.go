package routers

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func echoFile(c echo.Context) error {
	return c.File("big") // want `upstream: .*\*echo.Response \(in github.com/labstack/echo/v4\) has no ReadFrom.*sendfile`
}

func echoData(c echo.Context) error { return c.JSON(200, 1) }

func echoOverFiles(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Writer = &recorder{ResponseWriter: c.Response().Writer} // want `hidden: \*recorder has no ReadFrom.*http.ServeContent.*sendfile`
		return next(c)
	}
}

func echoOverJSON(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Writer = &recorder{ResponseWriter: c.Response().Writer}
		return next(c)
	}
}

func EchoAll() {
	e := echo.New()
	e.GET("/data", echoData)
	e.GET("/big", echoFile)
	e.Use(echoOverFiles) // covers the routes before it too
	http.ListenAndServe(addr, e)
}

func EchoApart() {
	e := echo.New()
	e.GET("/data", echoData, echoOverJSON)
	e.GET("/big", echoFile)
	http.ListenAndServe(addr, e)
}
