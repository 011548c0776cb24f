// Package middleware_api_only puts a status-recording middleware around a mux
// of JSON handlers. Files are served by the outer mux, outside it, with
// sendfile.
//
//golden:kernel=sendfile
package middleware_api_only

import (
	"encoding/json"
	"net/http"

	"golden/http/middleware_api_only/accesslog"
	"golden/rig"
)

func Run(e rig.Env) error {
	api := http.NewServeMux()
	api.HandleFunc("GET /api/size", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(map[string]int64{"size": e.Size})
	})

	root := http.NewServeMux()
	root.Handle("/api/", accesslog.Wrap(api))
	root.Handle("/", http.FileServer(http.Dir(e.Dir)))
	return http.ListenAndServe(e.HTTP, root)
}
