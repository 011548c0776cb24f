package hosts

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// Package api reports the recorder. Only main sees the download that is added later.
const oldMiddleware = `-- go.mod --
module app
go 1.22
-- api/api.go --
package api

import "net/http"

type recorder struct{ http.ResponseWriter }

func Logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(recorder{w}, r) })
}

func Routes() {
	http.Handle("/old/", Logged(http.FileServer(http.Dir("old"))))
	// in api
}
-- main.go --
package main

import (
	"net/http"

	"app/api"
)

func main() {
	api.Routes()
	// in main
	http.ListenAndServe("127.0.0.1:0", nil)
}
`

func TestANewDownloadBehindOldMiddleware(t *testing.T) {
	t.Parallel()
	slow(t)
	// go vet starts afresh for each baseline, by its path and text. In one folder, both cases have the same.
	sh := shell{t: t, dir: drivertest.Tree(t, oldMiddleware)}
	for _, c := range []struct{ file, mark, wrap, function string }{
		{"api/api.go", "// in api", "Logged", "api.Routes"},
		{"main.go", "// in main", "api.Logged", "app.main"},
	} {
		before := sh.read(c.file)
		route := `http.Handle("/new/", ` + c.wrap + `(http.FileServer(http.Dir("new"))))`
		sh.expect(0, zcvet(t), "baseline")
		withoutCopies := drivertest.Read(t, sh.path(baseline.FileName))
		assert.Contains(t, withoutCopies, `"version": 1`)
		sh.expect(0, zcvet(t), "baseline", "-copies")
		sh.replace(c.file, c.mark, "\n\n"+c.mark)
		sh.expect(0, zcvet(t))

		sh.replace(c.file, c.mark, route)
		want := "api.recorder now keeps one more copy from the kernel than the baseline accepts, in " + c.function
		assert.Contains(t, sh.expect(3, zcvet(t)).stderr, want)
		assert.Contains(t, sh.expect(1, "go", "vet", "-vettool="+zcvet(t), "./...").stderr, want)

		sh.expect(0, zcvet(t), "baseline")
		assert.Contains(t, drivertest.Read(t, sh.path(baseline.FileName)), `"copies"`, "once recorded, they are kept")
		sh.expect(0, zcvet(t))
		drivertest.Write(t, sh.path(baseline.FileName), withoutCopies)
		sh.expect(0, zcvet(t))

		drivertest.Write(t, sh.path(c.file), before)
		require.NoError(t, os.Remove(sh.path(baseline.FileName)))
	}
}
