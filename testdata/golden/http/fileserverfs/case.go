// Package fileserverfs serves os.DirFS with http.FileServerFS, which applies
// http.FS itself and so hides each file.
//
//golden:kernel=none fix=unsafe
package fileserverfs

import (
	"net/http"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(os.DirFS(e.Dir))) // want `hidden: the file type of http.FS hides the .*sendfile`
	return http.ListenAndServe(e.HTTP, mux)
}
