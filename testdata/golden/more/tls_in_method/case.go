// Package tls_in_method keeps a TLS server in a field and starts it in a
// method. Its logged files never had sendfile.
//
//golden:kernel=sendfile
package tls_in_method

import (
	"log"
	"net/http"
	"path/filepath"

	"golden/rig"
)

type statusWriter struct {
	http.ResponseWriter
	code int
}

func (s *statusWriter) WriteHeader(code int) {
	s.code = code
	s.ResponseWriter.WriteHeader(code)
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sw := &statusWriter{ResponseWriter: w, code: http.StatusOK}
		next.ServeHTTP(sw, r)
		log.Println(r.URL.Path, sw.code)
	})
}

type admin struct{ srv *http.Server }

func newAdmin(dir string) *admin {
	mux := http.NewServeMux()
	mux.HandleFunc("/dump", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, filepath.Join(dir, "dump")) })
	return &admin{srv: &http.Server{Addr: "127.0.0.1:0", Handler: logged(mux)}}
}

func (a *admin) start() { log.Println(a.srv.ListenAndServeTLS("cert.pem", "key.pem")) }
func Run(e rig.Env) error {
	go newAdmin(e.Dir).start()
	return http.ListenAndServe(e.HTTP, http.FileServer(http.Dir(e.Dir)))
}
