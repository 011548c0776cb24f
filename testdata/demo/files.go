package main

import (
	"io"
	"log"
	"net/http"
	"os"
)

func routes(dir string) http.Handler {
	files := http.FileServer(http.Dir(dir))
	mux := http.NewServeMux()
	mux.Handle("GET /files/", accessLog(http.StripPrefix("/files", files)))
	mux.HandleFunc("GET /export/{name}", func(w http.ResponseWriter, r *http.Request) {
		export(w, dir, r.PathValue("name"))
	})
	mux.HandleFunc("GET /raw/{name}", func(w http.ResponseWriter, r *http.Request) {
		raw(w, r, dir, r.PathValue("name"))
	})
	return mux
}

// export sends a file as an attachment.
func export(w http.ResponseWriter, dir, name string) {
	f, err := os.OpenInRoot(dir, name)
	if err != nil {
		http.Error(w, "no such file", http.StatusNotFound)
		return
	}
	defer f.Close()
	w.Header().Set("Content-Disposition", "attachment")
	if _, err := io.Copy(w, f); err != nil {
		log.Printf("export %s: %v", name, err)
	}
}

// raw sends a file as it is. This copy keeps sendfile.
func raw(w http.ResponseWriter, r *http.Request, dir, name string) {
	f, err := os.OpenInRoot(dir, name)
	if err != nil {
		http.Error(w, "no such file", http.StatusNotFound)
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		http.Error(w, "cannot read the file", http.StatusInternalServerError)
		return
	}
	http.ServeContent(w, r, name, info.ModTime(), f)
}
