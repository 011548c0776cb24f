package progen

const (
	fileViews = stream | transfer | concrete | closer | descriptor | anyLength
	unixViews = stream | concrete | conn | closer | descriptor | anyLength
	tcpViews  = unixViews | transfer

	orReturn = "\nif err != nil { return err }\n"
	opened   = orReturn + "defer $out.Close()"
)

var sourceEnds = append(sockets("e.Source", "e.UnixSource", "e.Push"),
	part{
		name: "file", weight: 16, typ: "*os.File", gives: fileViews | seeker | positional,
		code: `$out, err := os.Open(e.File)` + opened,
	},
	part{
		name: "file from a helper", weight: 4, typ: "*os.File", gives: fileViews | seeker | positional, shows: stream | seeker | closer,
		decl: `func ^openBlob(dir, name string) (io.ReadSeekCloser, error) {
			f, err := os.OpenFile(filepath.Join(dir, name), os.O_RDONLY, 0)
			if err != nil { return nil, fmt.Errorf("blob %s: %w", name, err) }
			return f, nil
		}`,
		code: `$out, err := ~openBlob(e.Dir, "payload.bin")` + opened,
	},
	part{
		name: "os.DirFS", weight: 2, typ: "*os.File", gives: fileViews | positional, shows: stream | closer,
		code: `$out, err := os.DirFS(e.Dir).Open("payload.bin")` + opened,
	},
	part{
		name: "os.Root", typ: "*os.File", gives: fileViews | seeker | positional, // needs Go 1.24, so never picked
		code: `root, err := os.OpenRoot(e.Dir)` + orReturn + `defer root.Close()
			$out, err := root.Open("payload.bin")` + opened,
	},
	part{
		name: "os.Pipe", weight: 1, typ: "*os.File", gives: fileViews,
		code: `content, err := os.ReadFile(e.File)` + orReturn + `$out, feed, err := os.Pipe()` + opened + `
			go func() {
				defer feed.Close()
				feed.Write(content)
			}()`,
	},
	part{
		name: "gzip file", weight: 1, gives: stream | closer,
		decl: `func ^compress(from, to string) error {
			content, err := os.ReadFile(from)
			if err != nil { return err }
			var zipped bytes.Buffer
			zipper := gzip.NewWriter(&zipped)
			zipper.Write(content)
			zipper.Close()
			return os.WriteFile(to, zipped.Bytes(), 0o644)
		}`,
		code: `if err := ~compress(e.File, e.File+".gz"); err != nil { return err }
			archive, err := os.Open(e.File + ".gz")` + orReturn + `defer archive.Close()
			$out, err := gzip.NewReader(archive)` + opened,
	},
	part{
		name: "response body", weight: 1, gives: stream | closer,
		code: `download, err := http.Get(e.URL)` + orReturn + `$out := download.Body
			defer $out.Close()`,
	},
)

var destinationEnds = append(sockets("e.Sink", "e.UnixSink", "e.Pull"),
	part{
		name: "file", weight: 8, typ: "*os.File", gives: fileViews | positional,
		code: `$out, err := os.Create(e.Out)` + opened,
	},
	part{
		name: "file from a helper", weight: 2, typ: "*os.File", gives: fileViews | positional,
		decl: createHelper,
		code: `$out, err := ~create(e.Out, os.O_EXCL)` + opened,
	},
	part{
		name: "O_APPEND file", weight: 1, typ: "*os.File", gives: fileViews,
		code: `$out, err := os.OpenFile(e.Out, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)` + opened,
	},
	part{
		name: "O_APPEND file from a helper", weight: 1, typ: "*os.File", gives: fileViews,
		decl: createHelper,
		code: `$out, err := ~create(e.Out, os.O_APPEND)` + opened,
	},
	part{
		name: "os.Pipe", weight: 1, typ: "*os.File", gives: fileViews,
		code: `drain, $out, err := os.Pipe()` + orReturn + `saved := make(chan error)
			go func() {
				received, _ := io.ReadAll(drain)
				saved <- os.WriteFile(e.Out, received, 0o644)
			}()`,
		after: `$out.Close()
			if err := <-saved; err != nil { return err }`,
	},
	part{
		name: "TLS", weight: 1, gives: stream | conn | closer | anyLength,
		code: `$out, err := tls.Dial("tcp", e.TLSSink, &tls.Config{InsecureSkipVerify: true})` + opened,
	},
	part{name: "upload", weight: 2, gives: url, code: `$out := e.URL`},

	// These have no code: a handler is given them.
	part{name: sizedResponse, weight: 6, gives: stream | transfer | response | listens, shows: stream | response},
	part{name: "response", weight: 5, gives: stream | transfer | response | listens | anyLength, shows: stream | response},
)

const sizedResponse = "response with a length"

const createHelper = `func ^create(name string, flag int) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o644)
}`

// sockets returns the ends that serve either side, for the given addresses.
func sockets(tcp, unix, listen string) []part {
	const (
		netConn    = stream | conn | closer
		dialHelper = `func ^connect(network, addr string) (net.Conn, error) {
			dialer := net.Dialer{Timeout: time.Minute}
			return dialer.DialContext(context.Background(), network, addr)
		}`
	)
	return []part{
		{
			name: "TCP", weight: 7, typ: "*net.TCPConn", gives: tcpViews, shows: netConn,
			code: `$out, err := net.Dial("tcp", ` + tcp + `)` + opened,
		},
		{
			name: "net.DialTCP", weight: 1, typ: "*net.TCPConn", gives: tcpViews,
			code: `addr$id, err := net.ResolveTCPAddr("tcp", ` + tcp + `)` + orReturn +
				`$out, err := net.DialTCP("tcp", nil, addr$id)` + opened,
		},
		{
			name: "TCP from a helper", weight: 2, typ: "*net.TCPConn", gives: tcpViews, shows: netConn,
			decl: dialHelper, code: `$out, err := ~connect("tcp", ` + tcp + `)` + opened,
		},
		{
			name: "accepted TCP", weight: 2, typ: "*net.TCPConn", gives: tcpViews | listens, shows: netConn,
			code: `ln, err := net.Listen("tcp", ` + listen + `)` + orReturn + `defer ln.Close()
				$out, err := ln.Accept()` + opened,
		},
		{
			name: "Unix", weight: 3, typ: "*net.UnixConn", gives: unixViews, shows: netConn,
			code: `$out, err := net.Dial("unix", ` + unix + `)` + opened,
		},
		{
			name: "Unix from a helper", weight: 1, typ: "*net.UnixConn", gives: unixViews, shows: netConn,
			decl: dialHelper, code: `$out, err := ~connect("unix", ` + unix + `)` + opened,
		},
	}
}
