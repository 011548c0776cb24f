// Package servecontentsection serves one entry of a pack file through
// io.SectionReader, which hides the file from the connection.
//
//golden:kernel=none
package servecontentsection

import (
	"io"
	"net/http"
	"os"
	"time"

	"golden/rig"
)

const indexSize = 4096

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		entry := io.NewSectionReader(f, indexSize, e.Size-indexSize) // want `hidden: \*io.SectionReader hides the .*sendfile`
		http.ServeContent(w, r, "entry.bin", time.Time{}, entry)
	}))
}
