// Package lengthindoubt has so many tests that zcvet loses track of the header. ServeFile sets the length all the same.
//
//golden:kernel=none fix=yes
package lengthindoubt

import (
	"net/http"
	"os"

	"golden/rig"
)

type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if os.Getenv("BARE") == "" {
			w = &recorder{ResponseWriter: w} // want `hidden: \*recorder has no ReadFrom method`
		}
		if r.FormValue("a") != "" && r.Referer() == "a" || r.FormValue("a2") != "" && r.UserAgent() == "a" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("b") != "" && r.Referer() == "b" || r.FormValue("b2") != "" && r.UserAgent() == "b" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("c") != "" && r.Referer() == "c" || r.FormValue("c2") != "" && r.UserAgent() == "c" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("d") != "" && r.Referer() == "d" || r.FormValue("d2") != "" && r.UserAgent() == "d" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("e") != "" && r.Referer() == "e" || r.FormValue("e2") != "" && r.UserAgent() == "e" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("f") != "" && r.Referer() == "f" || r.FormValue("f2") != "" && r.UserAgent() == "f" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("g") != "" && r.Referer() == "g" || r.FormValue("g2") != "" && r.UserAgent() == "g" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("h") != "" && r.Referer() == "h" || r.FormValue("h2") != "" && r.UserAgent() == "h" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("i") != "" && r.Referer() == "i" || r.FormValue("i2") != "" && r.UserAgent() == "i" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.FormValue("j") != "" && r.Referer() == "j" || r.FormValue("j2") != "" && r.UserAgent() == "j" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, e.File)
	}))
}
