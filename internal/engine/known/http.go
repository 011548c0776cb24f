package known

import (
	"net/textproto"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// IsFraming reports whether a header of this name has a say in whether a message is chunked.
func IsFraming(key string) bool {
	key = textproto.CanonicalMIMEHeaderKey(key)
	return key == "Content-Length" || key == "Transfer-Encoding" || strings.HasPrefix(key, "Trailer")
}

// ReturnsHeader reports whether a method is named as the Header of a ResponseWriter is.
func ReturnsHeader(method ir.Ref) bool {
	return method.Name == "Header" || strings.HasSuffix(method.Name, ".Header")
}

// Senders are the methods that send a request. Behind an interface, each is taken for the standard one unless another is in sight.
var Senders = map[string]ir.Ref{
	"RoundTrip": {Pkg: "net/http", Name: "Transport.RoundTrip"},
	"Do":        {Pkg: "net/http", Name: "Client.Do"},
}

// FormatsNumber reports whether a function returns the text of a number, as that of a length is made.
func FormatsNumber(fn ir.Ref) bool {
	if fn.Pkg == "strconv" {
		return hasAnyPrefix(fn.Name, "Itoa", "Format")
	}
	return fn == ir.Ref{Pkg: "fmt", Name: "Sprint"}
}

// StartsServer reports whether a method is named as those are that start an *http.Server, and take no stream.
func StartsServer(method string) bool {
	return method == "ListenAndServe" || method == "ListenAndServeTLS"
}
