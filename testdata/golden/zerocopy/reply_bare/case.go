// Package replybare has no wrapper beneath its Reply.
//
//golden:kernel=sendfile
package replybare

import (
	"net/http"

	"golden/internal/zerocopy"
	"golden/rig"
)

func Run(e rig.Env) error {
	download := func(w http.ResponseWriter, r *http.Request) {
		//zcvet:require
		http.ServeFile(zerocopy.Reply(w), r, e.File)
	}
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(download))
}
