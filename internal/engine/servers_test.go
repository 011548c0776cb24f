package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
)

// TestPinsAndServers has pins that depend on how a handler is served: by a server that may take HTTP/2, or by an importer.
func TestPinsAndServers(t *testing.T) {
	const download = `
import "net/http"
//zcvet:require
func download(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "big") }
`
	found := analyze(t, engine.Analyzer, load(t, extract(t, `
-- go.mod --
module m
go 1.24
-- plain/p.go --
package main`+download+`
var server = &http.Server{Handler: http.HandlerFunc(download)}
func main() { server.ListenAndServe() }
-- variable/p.go --
package main`+download+`
var server = &http.Server{Handler: http.HandlerFunc(download)}
func main() { server.Protocols = new(http.Protocols); server.Protocols.SetUnencryptedHTTP2(true); server.ListenAndServe() }
-- both/p.go --
package main`+download+`
func main() {
	var p http.Protocols
	p.SetHTTP1(true)
	p.SetUnencryptedHTTP2(true)
	(&http.Server{Handler: http.HandlerFunc(download), Protocols: &p}).ListenAndServe()
}
-- mw/p.go --
package mw
import ("io"; "net/http")
type recorder struct{ http.ResponseWriter }
func (r recorder) ReadFrom(src io.Reader) (int64, error) { return io.Copy(r.ResponseWriter, src) }
func Log(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(recorder{w}, r) })
}
func Pass(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
}
func Chain(h http.Handler, all ...func(http.Handler) http.Handler) http.Handler {
	for _, m := range all { h = m(h) }
	return h
}
-- chained/p.go --
package chained
import "m/mw"`+download+`
func Handler() http.Handler { return mw.Chain(http.HandlerFunc(download), mw.Pass, mw.Log) }
`), nil, "./..."))
	assert.Equal(t, []string{"m/both require", "m/variable require"}, each(found, func(f finding) string { return f.pkg + " " + f.Category }))
}
