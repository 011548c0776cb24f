// Package tlsonly serves wrapped writers under TLS, where there is no sendfile to lose.
package tlsonly

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"os"
)

type recorder struct{ http.ResponseWriter }

func secure(w http.ResponseWriter, r *http.Request) { http.ServeFile(&recorder{w}, r, "big") }

func Function() { http.ListenAndServeTLS("127.0.0.1:0", "cert", "key", http.HandlerFunc(secure)) }

func Method() {
	mux := http.NewServeMux()
	mux.HandleFunc("/big", secure)
	mux.HandleFunc("/chunked", func(w http.ResponseWriter, r *http.Request) {
		f, _ := os.Open("big")
		io.Copy(w, f)
	})
	server := &http.Server{Handler: mux}
	server.ListenAndServeTLS("cert", "key")
}

func Listener(config *tls.Config) {
	ln, _ := net.Listen("tcp", "127.0.0.1:0")
	http.Serve(tls.NewListener(ln, config), http.HandlerFunc(secure))
}

func Both() {
	h := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(&recorder{w}, r, "big") // want `hidden: \*recorder has no ReadFrom.*sendfile`
	})
	go http.ListenAndServeTLS("127.0.0.1:0", "cert", "key", h)
	http.ListenAndServe("127.0.0.1:0", h)
}
