package known

// The parts of the standard library that summaries keep. All the rest is left out of them.

// Followed reports whether a concrete type of the standard library is one
// whose values the analysis follows. Buffers and hashes are not.
func Followed(pkg, name string) bool {
	switch pkg {
	case "os":
		return name == "File"
	case "io":
		return isOneOf(name, "LimitedReader", "SectionReader", "OffsetWriter")
	case "net":
		return isOneOf(name, "conn", "TCPConn", "UnixConn", "TCPListener", "UnixListener")
	case "bufio":
		return isOneOf(name, "Reader", "Writer", "ReadWriter")
	case "net/http":
		return isOneOf(name, "Server", "ServeMux", "Dir", "ResponseController")
	case "crypto/tls":
		return name == "Conn"
	case "compress/gzip":
		return isOneOf(name, "Reader", "Writer")
	}
	return false
}

// FollowedField reports whether a model reads a standard struct's field of
// this name, although it holds no stream.
func FollowedField(name string) bool {
	switch name {
	case "N", "Protocols", "Scheme", "ContentLength", "ProtoMajor", "Transport", "Trailer", "TransferEncoding":
		return true
	}
	return false
}

// Holds reports whether a standard struct that is no stream may hold one, or a handler.
func Holds(pkg, name string) bool {
	switch pkg {
	case "net/http":
		return isOneOf(name, "Request", "Response", "Client", "Transport")
	case "net/http/httptest":
		return name == "Server"
	case "os/exec":
		return name == "Cmd"
	case "sync":
		return name == "Map"
	case "sync/atomic":
		return name == "Value"
	}
	return false
}

// FollowedMethod reports whether a method of a standard interface matters, though the interface is no stream.
func FollowedMethod(pkg, name string) bool {
	switch pkg {
	case "net/http":
		return isOneOf(name, "Flusher.Flush", "RoundTripper.RoundTrip")
	case "context":
		return name == "Context.Value"
	case "io/fs":
		return isOneOf(name, "FileInfo.IsDir", "FileInfo.Mode", "FileInfo.Size")
	}
	return false
}
