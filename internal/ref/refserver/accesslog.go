package refserver

import (
	"cmp"
	"io"
	"log"
	"net/http"

	"github.com/zcvet/zcvet/zerocopy"
)

// logWrapped is the usual access log, which costs every handler below it sendfile.
func logWrapped(logger *log.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec := &statusRecorder{ResponseWriter: w}
		next.ServeHTTP(rec, r)
		rec.print(logger, r)
	})
}

// logCounted writes the same log and keeps sendfile.
func logCounted(logger *log.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec := &forwardingRecorder{statusRecorder{ResponseWriter: w}}
		next.ServeHTTP(rec, r)
		rec.print(logger, r)
	})
}

// logZeroCopy keeps sendfile too, and its count is right all through the reply.
func logZeroCopy(logger *log.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec := &zeroCopyRecorder{statusRecorder{ResponseWriter: w}}
		next.ServeHTTP(zerocopy.Reply(rec), r)
		rec.print(logger, r)
	})
}

// statusRecorder embeds an interface that has no ReadFrom, so it has none either.
type statusRecorder struct {
	http.ResponseWriter
	status int
	bytes  int64
}

func (rec *statusRecorder) WriteHeader(status int) {
	if rec.status < http.StatusOK { // 1xx is not the last word
		rec.status = status
	}
	rec.ResponseWriter.WriteHeader(status)
}

func (rec *statusRecorder) Write(b []byte) (int, error) {
	rec.status = max(rec.status, http.StatusOK)
	n, err := rec.ResponseWriter.Write(b)
	rec.bytes += int64(n)
	return n, err
}

// Unwrap serves [http.ResponseController]. It does nothing for io.Copy.
func (rec *statusRecorder) Unwrap() http.ResponseWriter { return rec.ResponseWriter }

func (rec *statusRecorder) print(logger *log.Logger, r *http.Request) {
	logger.Printf("%s: %s %q %d %d", r.RemoteAddr, r.Method, r.URL.Path, cmp.Or(rec.status, http.StatusOK), rec.bytes)
}

// forwardingRecorder is statusRecorder with the one method that it lacks.
type forwardingRecorder struct{ statusRecorder }

// ReadFrom sends the first 4 KiB through Write and forwards the rest. To forward
// it all would skip Write's implicit status, and change how short replies are framed.
func (rec *forwardingRecorder) ReadFrom(src io.Reader) (int64, error) {
	head, err := io.CopyN(struct{ io.Writer }{rec}, src, 4<<10)
	if err == io.EOF {
		return head, nil
	}
	if err != nil {
		return head, err
	}
	rest, err := io.Copy(rec.ResponseWriter, src)
	rec.bytes += rest
	return head + rest, err
}

// zeroCopyRecorder is statusRecorder, opted in to package zerocopy.
type zeroCopyRecorder struct{ statusRecorder }

// ZeroCopyDestination need not set the status: Write has seen the first bytes.
func (rec *zeroCopyRecorder) ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64)) {
	return rec, rec.ResponseWriter, func(n int64) { rec.bytes += n }
}
