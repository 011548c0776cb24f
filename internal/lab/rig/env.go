package rig

// Env names the payload and the peers of one run. All peers are on loopback,
// in a process that is not traced.
type Env struct {
	Dir  string // folder that holds payload.bin
	File string // path of payload.bin
	Size int64  // its length
	Out  string // path of a file that the program may create

	// Addresses to dial.
	Sink       string // TCP: reads to EOF
	Source     string // TCP: sends the payload, then closes
	UnixSink   string // as Sink, on a Unix stream socket
	UnixSource string // as Source, on a Unix stream socket
	TLSSink    string // as Sink, behind a self-signed certificate
	URL        string // HTTP: GET returns the payload; PUT and POST take a body

	// TCP addresses to listen on. One client connects, and the program is
	// stopped soon after it is done, so Run may block in a serve loop.
	Pull string // the client reads to EOF
	Push string // the client sends the payload, half-closes, and reads to EOF
	HTTP string // the client GETs /payload.bin
}
