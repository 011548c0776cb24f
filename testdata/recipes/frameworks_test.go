package recipes

import (
	"compress/gzip"
	"net/http"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzhttp"
	echo4 "github.com/labstack/echo/v4"
	middleware4 "github.com/labstack/echo/v4/middleware"
	echo5 "github.com/labstack/echo/v5"
	middleware5 "github.com/labstack/echo/v5/middleware"

	"example.com/recipes/echo4file"
	"example.com/recipes/echo5file"
	"example.com/recipes/ginfile"
)

// An entry is what a framework has for its access log.
type entry struct{ status, size int }

// A framework returns a router that serves the named file, perhaps behind gzip middleware of its own kind.
type framework func(name string, compress bool, log *entry) http.Handler

// A ginGzip is middleware as gin has it. Its Unwrap leads round the compressor.
type ginGzip struct {
	gin.ResponseWriter
	gz *gzip.Writer
}

func (g ginGzip) Unwrap() http.ResponseWriter { return g.ResponseWriter }

func (g ginGzip) Write(p []byte) (int, error) {
	g.Header().Del("Content-Length")
	g.Header().Set("Content-Encoding", "gzip")
	return g.gz.Write(p)
}

func withGin(name string, compress bool, log *entry) http.Handler {
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(gin.LoggerWithFormatter(func(p gin.LogFormatterParams) string {
		*log = entry{p.StatusCode, p.BodySize}
		return ""
	}))
	if compress {
		r.Use(func(c *gin.Context) {
			c.Writer = ginGzip{c.Writer, gzip.NewWriter(c.Writer)}
			c.Next()
			c.Writer.(ginGzip).gz.Close()
		})
	}
	r.GET("/", func(c *gin.Context) { ginfile.ServeFile(c, name) })
	return r
}

func withEcho4(name string, compress bool, log *entry) http.Handler {
	e := echo4.New()
	if compress {
		e.Use(middleware4.Gzip())
	}
	e.GET("/", func(c echo4.Context) error {
		echo4file.ServeFile(c, name)
		*log = entry{c.Response().Status, int(c.Response().Size)}
		return nil
	})
	return e
}

func withEcho5(name string, compress bool, log *entry) http.Handler {
	e := echo5.New()
	if compress {
		e.Use(middleware5.Gzip())
	}
	e.GET("/", func(c *echo5.Context) error {
		echo5file.ServeFile(c, name)
		own := must(echo5.UnwrapResponse(c.Response()))
		*log = entry{own.Status, int(own.Size)}
		return nil
	})
	return e
}

func TestFrameworks(t *testing.T) {
	for name, router := range map[string]framework{"gin": withGin, "echo4": withEcho4, "echo5": withEcho5} {
		var log entry
		t.Run("sendfile,"+name, func(t *testing.T) {
			sameBytes(t, get(t, router(payloadFile(t).Name(), false, &log), "/").body, payload)
			equal(t, "log", log, entry{http.StatusOK, len(payload)})
		})
		t.Run("sendfile,"+name+",range", func(t *testing.T) {
			sameBytes(t, get(t, router(payloadFile(t).Name(), false, &log), "/", "Range", "bytes=10-").body, payload[10:])
			equal(t, "log", log, entry{http.StatusPartialContent, len(payload) - 10})
		})
		t.Run("none,"+name+",missing", func(t *testing.T) {
			got := get(t, router("missing", false, &log), "/")
			equal(t, "log", log, entry{http.StatusNotFound, len(got.body)})
		})
		compressed := func(t *testing.T, h http.Handler) {
			got := get(t, h, "/")
			equal(t, "it was compressed", got.Uncompressed, true)
			sameBytes(t, got.body, payload)
		}
		t.Run("none,"+name+",gzhttp", func(t *testing.T) {
			compressed(t, gzhttp.GzipHandler(router(payloadFile(t).Name(), false, &log)))
			equal(t, "log", log, entry{http.StatusOK, len(payload)})
		})
		t.Run("none,"+name+",gzip", func(t *testing.T) { compressed(t, router(payloadFile(t).Name(), true, &log)) })
	}
}
