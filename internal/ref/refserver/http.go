package refserver

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"syscall"
)

type httpServer struct {
	mode Mode
	root *os.Root
	opts Options
}

// NewHTTP returns a server of the files under dir. It holds dir open until Serve
// returns, and so serves once.
func NewHTTP(mode Mode, dir string, opts Options) (Server, error) {
	if err := checkMode(mode, HTTPModes); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &httpServer{mode: mode, root: root, opts: opts.withDefaults()}, nil
}

// serveFile hands ServeContent the bare file. http.FileServerFS(root.FS()) is
// shorter, but it wraps each file and so loses sendfile.
func (s *httpServer) serveFile(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "405 method not allowed", http.StatusMethodNotAllowed)
		return
	}
	name := r.URL.Path
	if strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	f, info, err := openRegular(s.root.OpenFile, path.Join(".", name))
	switch {
	case err == nil:
		defer f.Close()
		http.ServeContent(w, r, info.Name(), info.ModTime(), f)
		logIfCut(s.opts.Log, r.RemoteAddr, f, info.Size())
	case errors.Is(err, fs.ErrPermission):
		http.Error(w, "403 forbidden", http.StatusForbidden)
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		http.Error(w, "503 out of descriptors", http.StatusServiceUnavailable)
	default:
		// Also a name that leads out of the root, for which os exports no error.
		http.NotFound(w, r)
	}
}

func (s *httpServer) Serve(ctx context.Context, ln net.Listener) error {
	defer s.root.Close()

	var handler http.Handler = http.HandlerFunc(s.serveFile)
	switch s.mode {
	case Counted:
		handler = logCounted(s.opts.Log, handler)
	case Wrapped:
		handler = logWrapped(s.opts.Log, handler)
	case ZeroCopy:
		handler = logZeroCopy(s.opts.Log, handler)
	}
	// There is no WriteTimeout, which would end a long download however well it goes.
	srv := &http.Server{Handler: handler, ReadTimeout: s.opts.Timeout, ErrorLog: s.opts.Log}

	stopped := make(chan error, 1)
	go func() { stopped <- srv.Serve(stallListener{ln, s.opts.Timeout}) }()
	defer srv.Close()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	graceCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.opts.Grace)
	defer cancel()
	if srv.Shutdown(graceCtx) != nil {
		s.opts.Log.Print("cutting off the transfers that remain")
	}
	if err := <-stopped; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
