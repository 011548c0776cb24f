// Package fileserverdir serves a folder with http.Dir, whose Open returns a
// bare *os.File.
//
//golden:kernel=sendfile
package fileserverdir

import (
	"net/http"

	"golden/rig"
)

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.FileServer(http.Dir(e.Dir)))
}
