// Package sharedhandle serves every request from one open file, each through
// its own section reader, which sendfile does not see through. Seeking the
// shared file instead would make requests race.
//
//golden:kernel=none
package sharedhandle

import (
	"io"
	"net/http"
	"os"
	"time"

	"golden/rig"
)

func Run(e rig.Env) error {
	pack, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer pack.Close()
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "payload.bin", time.Time{}, io.NewSectionReader(pack, 0, e.Size)) // want `hidden: \*io.SectionReader hides the .*sendfile`
	}))
}
