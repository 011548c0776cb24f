// Package writervariants picks a richer wrapper type when the real writer has
// ReadFrom. The plain type is used only where there was no sendfile to lose.
//
//golden:kernel=sendfile
package writervariants

import (
	"fmt"
	"io"
	"net/http"

	"golden/rig"
)

type observed struct {
	http.ResponseWriter
	code int
}

func (o *observed) WriteHeader(code int) {
	o.code = code
	o.ResponseWriter.WriteHeader(code)
}

func (o *observed) expose() http.ResponseWriter {
	if rf, ok := o.ResponseWriter.(io.ReaderFrom); ok {
		return struct {
			*observed
			io.ReaderFrom
		}{o, rf}
	}
	return o
}

func Run(e rig.Env) error {
	files := http.FileServer(http.Dir(e.Dir))
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o := &observed{ResponseWriter: w, code: http.StatusOK}
		files.ServeHTTP(o.expose(), r)
		fmt.Println(o.code)
	}))
}
