// Package servecontentembedded passes http.ServeContent a type that embeds
// *os.File. The promoted SyscallConn is enough for sendfile.
//
//golden:kernel=sendfile
package servecontentembedded

import (
	"net/http"
	"os"
	"time"

	"golden/rig"
)

type asset struct {
	*os.File
	title string
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		a := asset{File: f, title: "payload.bin"}
		http.ServeContent(w, r, a.title, time.Time{}, a)
	}))
}
