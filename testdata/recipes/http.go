package recipes

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
)

func routeRound(api, downloads http.Handler, middleware func(http.Handler) http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", middleware(api))
	mux.Handle("GET /downloads/", downloads)
	return mux
}

func serveFrom(w http.ResponseWriter, r *http.Request, files fs.FS, name string) {
	isPlain := !strings.Contains(r.URL.Path, "..") && path.Base(r.URL.Path) != "index.html"
	if f, err := files.Open(name); err == nil {
		defer f.Close()
		info, err := f.Stat()
		content, seeks := f.(io.ReadSeeker)
		if isPlain && seeks && err == nil && info.Mode().IsRegular() && !strings.HasSuffix(r.URL.Path, "/") {
			http.ServeContent(w, r, info.Name(), info.ModTime(), content)
			return
		}
	}
	http.ServeFileFS(w, r, files, name) //zcvet:ignore folders, redirects and errors
}

func upload(url, name string) (*http.Response, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	req, err := http.NewRequest(http.MethodPut, url, f)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	req.ContentLength = info.Size()
	return http.DefaultClient.Do(req) // closes f
}

func reply(w http.ResponseWriter, f *os.File) error {
	info, err := f.Stat()
	at, seekErr := f.Seek(0, io.SeekCurrent)
	if err != nil || seekErr != nil || !info.Mode().IsRegular() || info.Size() <= at {
		_, err := io.Copy(w, f) //zcvet:ignore its length is not known, as with a pipe or a file in /proc
		return err
	}
	w.Header().Set("Content-Length", strconv.FormatInt(info.Size()-at, 10))
	_, err = io.CopyN(w, f, info.Size()-at)
	return err
}
