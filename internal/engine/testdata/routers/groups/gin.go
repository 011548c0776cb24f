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
