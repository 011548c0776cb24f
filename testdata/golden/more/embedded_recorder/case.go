// Package embedded_recorder embeds a correct recorder and adds a count in
// Write. The promoted ReadFrom goes round it.
//
//golden:kernel=sendfile
package embedded_recorder

import (
	"io"
	"log"
	"net/http"

	"golden/rig"
)

type base struct{ http.ResponseWriter }

func (b base) ReadFrom(r io.Reader) (int64, error) { return io.Copy(b.ResponseWriter, r) }

type billing struct {
	base
	billed int
}

func (b *billing) Write(p []byte) (int, error) {
	b.billed += len(p)
	return b.base.Write(p)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b := &billing{base: base{w}} // want `bypass: .*ReadFrom method of \*billing .*round its Write`
		http.ServeFile(b, r, e.File)
		log.Println(b.billed)
	}))
}
