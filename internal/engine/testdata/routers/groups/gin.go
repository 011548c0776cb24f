package routers

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

type ginRecorder struct{ gin.ResponseWriter }

func ginFile(c *gin.Context) { c.File("big") } // want `upstream: .*\*gin.responseWriter .* has no ReadFrom.*sendfile`
func ginData(c *gin.Context) { c.JSON(200, 1) }

func ginOverFiles(c *gin.Context) {
	c.Writer = &ginRecorder{ResponseWriter: c.Writer} // want `hidden: \*ginRecorder has no ReadFrom.*http.ServeFile.*sendfile`
	c.Next()
}

func ginOverJSON(c *gin.Context) {
	c.Writer = &ginRecorder{ResponseWriter: c.Writer}
	c.Next()
}

func GinNested() {
	e := gin.New()
	e.Use(ginOverFiles)
	e.GET("/data", ginData)
	e.Group("/static").GET("/big", ginFile)
	http.ListenAndServe(addr, e)
}

func GinApart() {
	e := gin.New()
	e.Group("/api", ginOverJSON).GET("/data", ginData)
	e.GET("/big", ginFile)
	e.Use(ginOverJSON) // covers only the routes after it
	e.GET("/more", ginData)
	http.ListenAndServe(addr, e)
}

func ginIfDebug(c *gin.Context) {
	c.Writer = &ginRecorder{ResponseWriter: c.Writer} // want `hidden: \*ginRecorder has no ReadFrom.*sendfile`
	c.Next()
}

func ginUnlessDebug(c *gin.Context) {
	c.Writer = &ginRecorder{ResponseWriter: c.Writer} // want `hidden: \*ginRecorder has no ReadFrom.*sendfile`
	c.Next()
}

func ginOverNoFiles(c *gin.Context) {
	c.Writer = &ginRecorder{ResponseWriter: c.Writer}
	c.Next()
}

// The routes after a Use are served whether or not that has run.
func GinOptional(debug, private bool) {
	e := gin.New()
	if debug {
		e.Use(ginIfDebug)
	} else {
		e.Use(ginUnlessDebug)
	}
	if private {
		e.Use(ginOverNoFiles)
	} else {
		e.GET("/big", ginFile)
	}
	http.ListenAndServe(addr, e)
}

func ginUnlessQuiet(c *gin.Context) {
	if c.Request.Method == http.MethodOptions {
		c.Next()
		return
	}
	c.Writer = &ginRecorder{ResponseWriter: c.Writer} // want `hidden: \*ginRecorder has no ReadFrom.*sendfile`
	c.Next()
}

// Each call of Next runs the rest of the chain.
func GinTwoNexts() {
	e := gin.New()
	e.Use(ginUnlessQuiet)
	e.GET("/big", ginFile)
	http.ListenAndServe(addr, e)
}

func ginWithoutNext(c *gin.Context) {
	if c.Request.Method == http.MethodOptions {
		c.Next()
		return
	}
	if c.GetHeader("Authorization") == "" {
		c.Writer = &ginRecorder{ResponseWriter: c.Writer}
		c.AbortWithStatus(http.StatusUnauthorized)
		return
	}
	c.Writer = &ginRecorder{ResponseWriter: c.Writer} // want `hidden: \*ginRecorder has no ReadFrom.*sendfile`
}

// A middleware that returns lets the chain go on, unless it has called Abort. It covers NoRoute even if it comes later.
func GinFallback() {
	e := gin.New()
	e.NoRoute(ginFile)
	e.Use(ginWithoutNext)
	http.ListenAndServe(addr, e)
}
