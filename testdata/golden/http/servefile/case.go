// Package servefile answers with http.ServeFile, which sets the length and
// copies the bare file under one limit.
//
//golden:kernel=sendfile
package servefile

import (
	"net/http"

	"golden/rig"
)

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, e.File)
	}))
}
