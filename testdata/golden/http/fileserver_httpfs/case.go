// Package fileserverhttpfs serves os.DirFS through http.FS. That adapter puts
// each file inside a type of its own, which hides it.
//
//golden:kernel=none fix=unsafe
package fileserverhttpfs

import (
	"net/http"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.FileServer(http.FS(os.DirFS(e.Dir)))) // want `hidden: the file type of http.FS hides the .*sendfile`
}
