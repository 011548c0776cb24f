package profile

import (
	"strings"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// Which calls copy or log, and what a standard wrapper is called, is for package known to say.
// These tables add what only a stack shows: the private frames of the standard library.

// A kind is what lies at the bottom of a chain.
type kind string

const (
	unseen kind = ""
	file   kind = "a file"
	socket kind = "a socket"
	memory kind = "memory"
)

// A meaning is what a frame of the standard library says about a copy.
type meaning struct {
	end    kind   // its receiver is an end
	needs  string // the bytes pass through it, and so there is no kernel path
	works  string // it computes something of the bytes, beside the stream
	call   string // it stands for this call, whatever frames lie above
	remote bool   // that call was made elsewhere than in the frames above
	hides  string // its receiver has this name, and the standard frames below are its insides
}

const (
	fileServer   = "http.FileServer"
	upload       = "the body of an HTTP request"
	reverseProxy = "httputil.ReverseProxy"
)

var knownFuncs = map[string]meaning{
	"net.(*TCPConn).ReadFrom":       {end: socket},
	"net.(*TCPConn).WriteTo":        {end: socket},
	"net/http.(*response).ReadFrom": {end: socket},

	"net/http.(*response).Write":        {hides: "http.ResponseWriter"},
	"net/http.ioFile.Read":              {hides: known.Types[known.IOFile].Name},
	"net/http.(*connReader).Read":       {hides: known.Types[known.ConnReader].Name},
	"net/http.(*fileHandler).ServeHTTP": {call: fileServer, remote: true},
	"net/http.(*persistConn).writeLoop": {call: upload, remote: true},

	"net/http/httputil.(*ReverseProxy).ServeHTTP":            {call: reverseProxy},
	"net/http/httputil.switchProtocolCopier.copyToBackend":   {call: reverseProxy},
	"net/http/httputil.switchProtocolCopier.copyFromBackend": {call: reverseProxy},
}

const httpBody = "the body of an HTTP message never exposes its connection"

var knownTypes = map[string]meaning{
	"os.File":                {end: file},
	"net.conn":               {end: socket},
	"bytes.Buffer":           {end: memory},
	"bytes.Reader":           {end: memory},
	"strings.Builder":        {end: memory},
	"strings.Reader":         {end: memory},
	"embed.openFile":         {end: memory},
	"io.discard":             {end: memory},
	"io.PipeReader":          {end: memory},
	"io.PipeWriter":          {end: memory},
	"net.pipe":               {end: memory},
	"net/http.timeoutWriter": {end: memory},
	"net/http.body":          {needs: httpBody},
	"net/http.bodyEOFSignal": {needs: httpBody},
}

// knownFolders are tried in order, each as a prefix of an import path.
var knownFolders = []struct {
	prefix string
	meaning
}{
	{"crypto/tls", meaning{needs: "TLS encrypts the bytes"}},
	{"compress/", meaning{needs: "the bytes are compressed or decompressed"}},
	{"archive/", meaning{needs: "the bytes go into or come out of an archive"}},
	{"mime/", meaning{needs: "the bytes are part of a MIME message"}},
	{"encoding/base", meaning{needs: "the bytes are encoded or decoded"}},
	{"encoding/hex", meaning{needs: "the bytes are encoded or decoded"}},
	{"net/http/fcgi", meaning{needs: "FastCGI frames the bytes"}},
	{"net/http/internal/http2", meaning{needs: "HTTP/2 frames the bytes"}},
	{"crypto/", meaning{works: "the bytes are hashed or encrypted"}},
	{"hash/", meaning{works: "the bytes are hashed or encrypted"}},
}

func lookUp(f *function) meaning {
	if k, ok := knownFuncs[f.symbol]; ok {
		return k
	}
	_, isBasic := f.side()
	_, isTransfer := f.transfers()
	if k, ok := knownTypes[f.pkg+"."+f.recv]; ok && (isBasic || isTransfer) {
		return k
	}
	pkg := f.pkg
	if pkg == "net/http" && strings.HasPrefix(f.recv, "http2") {
		pkg = "net/http/internal/http2" // bundled into net/http up to Go 1.26
	}
	for _, folder := range knownFolders {
		if strings.HasPrefix(pkg, folder.prefix) {
			return folder.meaning
		}
	}
	return meaning{}
}
