package progen

// Every wrapper of a destination passes on all that it is given, though one
// gzips it. None may return: they also stand in middleware.

var standardWriters = []part{
	{
		name: "bufio.Writer", weight: 10, needs: stream, gives: stream | transfer,
		code: `$out := bufio.NewWriter($in)`, after: `$out.Flush()`,
	},
	{
		name: "reset bufio.Writer", weight: 1, needs: stream, gives: stream | transfer,
		code: `$out := bufio.NewWriter(io.Discard)
			$out.Reset($in)`,
		after: `$out.Flush()`,
	},
	{name: "MultiWriter", weight: 1, needs: stream, gives: stream, code: `$out := io.MultiWriter($in)`},
	{
		name: "MultiWriter with a hash", weight: 1, needs: stream, gives: stream,
		code: `sum$id := sha256.New()
			$out := io.MultiWriter($in, sum$id)`,
		after: printSum,
	},
	{name: "OffsetWriter", weight: 2, needs: positional, gives: stream | positional, code: `$out := io.NewOffsetWriter($in, 0)`},
	{
		name: "gzip", weight: 1, needs: stream | anyLength, gives: stream | closer,
		code: `$out := gzip.NewWriter($in)`, after: `$out.Close()`,
	},
	{name: "anonymous mask", weight: 1, needs: stream, gives: stream, code: `$out := struct{ io.Writer }{$in}`},
}

const printStatus = `fmt.Println("status", $out.^status, "size", $out.^n)`

var userWriters = []part{
	{
		name: "only Write", weight: 2, needs: stream, gives: stream,
		typ: "~plainWriter", literal: `~plainWriter{^w: $in}`,
		decl: `type ^plainWriter struct{ ^w io.Writer }

			func (p ^plainWriter) Write(b []byte) (int, error) { return p.^w.Write(b) }`,
	},
	{
		name: "Close that does nothing", weight: 2, needs: stream, gives: stream | closer,
		typ: "~nopWriteCloser", literal: `~nopWriteCloser{Writer: $in}`,
		decl: `type ^nopWriteCloser struct{ io.Writer }

			func (^nopWriteCloser) Close() error { return nil }`,
	},
	{
		name: "locked", weight: 1, needs: stream, gives: stream,
		typ: "*~lockedWriter", literal: `&~lockedWriter{^w: $in}`,
		decl: `type ^lockedWriter struct {
				mu sync.Mutex
				^w io.Writer
			}

			func (l *^lockedWriter) Write(b []byte) (int, error) {
				l.mu.Lock()
				defer l.mu.Unlock()
				return l.^w.Write(b)
			}`,
	},
	{
		name: "counter", weight: 5, needs: stream, gives: stream,
		typ: "*~countingWriter", literal: `&~countingWriter{^w: $in}`, after: printCount,
		decl: counting("^countingWriter", "io.Writer", "Write"),
	},
	{
		name: "atomic counter", weight: 2, needs: stream, gives: stream,
		typ: "*~statsWriter", literal: `&~statsWriter{Writer: $in}`, after: `fmt.Println("$out counted", $out.^n.Load())`,
		decl: `type ^statsWriter struct {
				io.Writer
				^n atomic.Int64
			}

			func (s *^statsWriter) Write(b []byte) (n int, err error) {
				n, err = s.Writer.Write(b)
				s.^n.Add(int64(n))
				return
			}`,
	},
	{
		name: "forwards ReadFrom", weight: 10, needs: stream, gives: stream | transfer,
		typ: "*~meteredWriter", literal: `&~meteredWriter{^w: $in}`, after: printCount,
		decl: counting("^meteredWriter", "io.Writer", "Write") + `

			func (c *^meteredWriter) ReadFrom(r io.Reader) (int64, error) {
				n, err := io.Copy(c.^w, r)
				c.^n += n
				return n, err
			}`,
	},
	{
		name: "asserts ReadFrom", weight: 7, needs: stream, gives: stream | transfer,
		typ: "*~tracedWriter", literal: `&~tracedWriter{^w: $in}`, after: printCount,
		decl: counting("^tracedWriter", "io.Writer", "Write") + `

			func (c *^tracedWriter) ReadFrom(r io.Reader) (int64, error) {
				fast, ok := c.^w.(io.ReaderFrom)
				if !ok { return io.Copy(struct{ io.Writer }{c}, r) }
				n, err := fast.ReadFrom(r)
				c.^n += n
				return n, err
			}`,
	},
	{
		name: "ReadFrom with a quota", weight: 1, needs: stream, gives: stream | transfer,
		typ: "*~quotaWriter", literal: `&~quotaWriter{^w: $in}`, after: printCount,
		decl: counting("^quotaWriter", "io.Writer", "Write") + `

			func (c *^quotaWriter) ReadFrom(r io.Reader) (int64, error) {
				n, err := io.Copy(c.^w, io.LimitReader(r, 1<<30-c.^n))
				c.^n += n
				return n, err
			}`,
	},
	{
		name: "picks its type", weight: 2, needs: stream, gives: stream, keeps: transfer, shows: stream,
		code: `$out := ~instrument($in)`,
		decl: `func ^instrument(w io.Writer) io.Writer {
				basic := &basicWriter{^w: w}
				if fast, ok := w.(io.ReaderFrom); ok { return fancyWriter{basic, fast} }
				return basic
			}

			type fancyWriter struct {
				*basicWriter
				fast io.ReaderFrom
			}

			func (f fancyWriter) ReadFrom(r io.Reader) (int64, error) {
				n, err := f.fast.ReadFrom(r)
				f.^n += n
				return n, err
			}

			` + counting("basicWriter", "io.Writer", "Write"),
	},
	{
		name: "ReadFrom in name only", weight: 1, needs: stream, gives: stream | transfer,
		typ: "*~pooledWriter", literal: `&~pooledWriter{^w: $in}`, after: printCount,
		decl: counting("^pooledWriter", "io.Writer", "Write") + `

			func (c *^pooledWriter) ReadFrom(r io.Reader) (total int64, err error) {
				buf := make([]byte, 128<<10)
				for {
					n, err := r.Read(buf)
					if _, err := c.Write(buf[:n]); err != nil { return total, err }
					total += int64(n)
					if err == io.EOF { return total, nil } else if err != nil { return total, err }
				}
			}`,
	},
	{
		name: "embeds the concrete type", weight: 8, needs: concrete, keeps: methods,
		typ: "~namedTarget", literal: `~namedTarget{$embedded: $in, ^label: "target"}`,
		decl: `type ^namedTarget struct {
				$T
				^label string
			}`,
	},
	{
		name: "counts over the concrete type", weight: 3, needs: concrete, keeps: methods,
		typ: "*~countedTarget", literal: `&~countedTarget{$embedded: $in}`, after: printCount,
		decl: embedCounting("^countedTarget", "$T", "$embedded", "Write"),
	},
	{
		name: "Write and SyscallConn", weight: 4, needs: descriptor, gives: stream | descriptor,
		typ: "~rawWriter", literal: `~rawWriter{^w: $in}`,
		decl: `type ^rawWriter struct{ ^w $T }

			func (w ^rawWriter) Write(b []byte) (int, error) { return w.^w.Write(b) }

			func (w ^rawWriter) SyscallConn() (syscall.RawConn, error) { return w.^w.SyscallConn() }`,
	},
	{
		name: "counting conn", weight: 4, needs: conn, gives: stream | conn | closer,
		typ: "*~outboundConn", literal: `&~outboundConn{Conn: $in}`, after: printCount,
		decl: embedCounting("^outboundConn", "net.Conn", "Conn", "Write"),
	},
	{
		name: "pooled conn", weight: 2, needs: conn, gives: stream | conn | closer,
		typ: "*~leasedConn", literal: `&~leasedConn{Conn: $in}`,
		decl: `type ^leasedConn struct {
				net.Conn
				release sync.Once
			}

			func (c *^leasedConn) Close() (err error) {
				c.release.Do(func() { err = c.Conn.Close() })
				return err
			}`,
	},
	{
		name: "write deadline", weight: 1, needs: conn, gives: stream | conn | closer,
		typ: "~deadlineConn", literal: `~deadlineConn{Conn: $in}`,
		decl: `type ^deadlineConn struct{ net.Conn }

			func (c ^deadlineConn) Write(b []byte) (int, error) {
				c.SetWriteDeadline(time.Now().Add(time.Minute))
				return c.Conn.Write(b)
			}`,
	},
	{
		name: "line counter", weight: 1, needs: stream, gives: stream,
		typ: "*~lineCounter", literal: `&~lineCounter{^w: $in}`, after: printCount,
		decl: `type ^lineCounter struct {
				^w io.Writer
				^n int
			}

			func (l *^lineCounter) Write(b []byte) (int, error) {
				l.^n += bytes.Count(b, []byte("\n"))
				return l.^w.Write(b)
			}`,
	},
	{
		name: "status recorder", weight: 14, needs: response, gives: stream | response,
		typ: "*~statusRecorder", literal: `&~statusRecorder{ResponseWriter: $in}`, after: printStatus,
		decl: recorder("^statusRecorder"),
	},
	{
		name: "recorder with Unwrap", weight: 6, needs: response, gives: stream | response,
		typ: "*~logRecorder", literal: `&~logRecorder{ResponseWriter: $in}`, after: printStatus,
		decl: recorder("^logRecorder") + `

			func (r *^logRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }`,
	},
	{
		name: "recorder with ReadFrom", weight: 24, needs: response, gives: stream | response | transfer,
		typ: "*~accessRecorder", literal: `&~accessRecorder{ResponseWriter: $in}`, after: printStatus,
		decl: recorder("^accessRecorder") + `

			func (r *^accessRecorder) ReadFrom(src io.Reader) (int64, error) {
				if r.^status == 0 { r.^status = http.StatusOK }
				n, err := io.Copy(r.ResponseWriter, src)
				r.^n += n
				return n, err
			}`,
	},
}

func recorder(name string) string {
	return `type ` + name + ` struct {
		http.ResponseWriter
		^status int
		^n int64
	}

	func (r *` + name + `) WriteHeader(status int) {
		r.^status = status
		r.ResponseWriter.WriteHeader(status)
	}

	func (r *` + name + `) Write(b []byte) (int, error) {
		if r.^status == 0 { r.^status = http.StatusOK }
		n, err := r.ResponseWriter.Write(b)
		r.^n += int64(n)
		return n, err
	}`
}
