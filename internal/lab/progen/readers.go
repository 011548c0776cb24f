package progen

// Every wrapper of a source yields exactly the bytes of the one beneath it.

const (
	printCount = `fmt.Println("$out counted", $out.^n)`
	printSum   = `fmt.Printf("%x\n", sum$id.Sum(nil))`
)

var standardReaders = []part{
	{name: "limit", weight: 8, needs: stream, gives: stream, code: `$out := io.LimitReader($in, e.Size)`},
	{
		name: "LimitedReader", weight: 2, needs: stream, gives: stream,
		code:  `$out := &io.LimitedReader{R: $in, N: 1 << 30}`,
		after: `fmt.Println("$out has left", $out.N)`,
	},
	{name: "bufio.Reader", weight: 8, needs: stream, gives: stream | transfer, code: `$out := bufio.NewReader($in)`},
	{
		name: "peeked bufio.Reader", weight: 3, needs: stream, gives: stream | transfer,
		code: `$out := bufio.NewReaderSize($in, 1024)
			magic$id, err := $out.Peek(4)` + orReturn + `fmt.Printf("%x\n", magic$id)`,
	},
	{
		name: "reset bufio.Reader", weight: 1, needs: stream, gives: stream | transfer,
		code: `$out := bufio.NewReader(bytes.NewReader(nil))
			$out.Reset($in)`,
	},
	{
		name: "LimitedReader filled in later", weight: 1, needs: stream, gives: stream,
		code: `$out := &io.LimitedReader{R: bytes.NewReader(nil)}
			$out.R, $out.N = $in, e.Size`,
	},
	{name: "MultiReader", weight: 3, needs: stream, gives: stream | transfer, shows: stream, code: `$out := io.MultiReader($in)`},
	{
		name: "MultiReader with a head", weight: 4, needs: stream, gives: stream | transfer, shows: stream,
		code: `head$id := make([]byte, 512)
			if _, err := io.ReadFull($in, head$id); err != nil { return err }
			$out := io.MultiReader(bytes.NewReader(head$id), $in)`,
	},
	{
		name: "NopCloser", weight: 6, needs: stream, gives: stream | closer, keeps: transfer, shows: stream | closer,
		code: `$out := io.NopCloser($in)`,
	},
	{
		name: "SectionReader", weight: 3, needs: positional, gives: stream | seeker | positional,
		code: `$out := io.NewSectionReader($in, 0, e.Size)`,
	},
	{
		name: "TeeReader", weight: 1, needs: stream, gives: stream,
		code: `sum$id := sha256.New()
			$out := io.TeeReader($in, sum$id)`,
		after: printSum,
	},
	{
		name: "io.Pipe", weight: 1, needs: stream, gives: stream | closer,
		code: `$out, feed$id := io.Pipe()
			go func() {
				all, err := io.ReadAll($in)
				feed$id.Write(all)
				feed$id.CloseWithError(err)
			}()`,
	},
	{name: "anonymous mask", weight: 1, needs: stream, gives: stream, code: `$out := struct{ io.Reader }{$in}`},
}

var userReaders = []part{
	{
		name: "only Read", weight: 3, needs: stream, gives: stream,
		typ: "~plainReader", literal: `~plainReader{^r: $in}`,
		decl: `type ^plainReader struct{ ^r io.Reader }

			func (p ^plainReader) Read(b []byte) (int, error) { return p.^r.Read(b) }`,
	},
	{
		name: "Close override", weight: 2, needs: stream, gives: stream | closer,
		typ: "*~borrowed", literal: `&~borrowed{Reader: $in}`,
		decl: `type ^borrowed struct {
				io.Reader
				returned bool
			}

			func (b *^borrowed) Close() error {
				b.returned = true
				return nil
			}`,
	},
	{
		name: "func adapter", weight: 1, needs: stream, gives: stream,
		typ: "~readerFunc", literal: `~readerFunc($in.Read)`,
		decl: `type ^readerFunc func([]byte) (int, error)

			func (f ^readerFunc) Read(b []byte) (int, error) { return f(b) }`,
	},
	{
		name: "counter", weight: 5, needs: stream, gives: stream,
		typ: "*~countingReader", literal: `&~countingReader{^r: $in}`, after: printCount,
		decl: counting("^countingReader", "io.Reader", "Read"),
	},
	{
		name: "generic counter", weight: 1, needs: stream, gives: stream,
		typ: "*~tally[io.Reader]", literal: `&~tally[io.Reader]{^r: $in}`, after: printCount,
		decl: `type ^tally[R io.Reader] struct {
				^r R
				^n int64
			}

			func (t *^tally[R]) Read(b []byte) (int, error) {
				n, err := t.^r.Read(b)
				t.^n += int64(n)
				return n, err
			}`,
	},
	{
		name: "progress", weight: 2, needs: stream, gives: stream,
		typ:     "*~progressReader",
		literal: `&~progressReader{Reader: $in, ^report: func(n int) { ~progress.Add(int64(n)) }}`,
		after:   `fmt.Println("progress", ~progress.Load())`,
		decl: `var ^progress atomic.Int64

			type ^progressReader struct {
				io.Reader
				^report func(int)
			}

			func (p *^progressReader) Read(b []byte) (n int, err error) {
				defer func() { p.^report(n) }()
				return p.Reader.Read(b)
			}`,
	},
	{
		name: "counting seeker", weight: 3, needs: seeker, gives: stream | seeker,
		typ: "*~countingSeeker", literal: `&~countingSeeker{ReadSeeker: $in}`, after: printCount,
		decl: embedCounting("^countingSeeker", "io.ReadSeeker", "ReadSeeker", "Read"),
	},
	{
		name: "forwards WriteTo", weight: 9, needs: stream, gives: stream | transfer,
		typ: "*~meteredReader", literal: `&~meteredReader{^r: $in}`, after: printCount,
		decl: counting("^meteredReader", "io.Reader", "Read") + `

			func (c *^meteredReader) WriteTo(w io.Writer) (int64, error) {
				n, err := io.Copy(w, c.^r)
				c.^n += n
				return n, err
			}`,
	},
	{
		name: "asserts WriteTo", weight: 6, needs: stream, gives: stream | transfer,
		typ: "*~tracedReader", literal: `&~tracedReader{^r: $in}`, after: printCount,
		decl: counting("^tracedReader", "io.Reader", "Read") + `

			func (c *^tracedReader) WriteTo(w io.Writer) (int64, error) {
				if fast, ok := c.^r.(io.WriterTo); ok {
					n, err := fast.WriteTo(w)
					c.^n += n
					return n, err
				}
				return io.Copy(w, struct{ io.Reader }{c})
			}`,
	},
	{
		name: "WriteTo in name only", weight: 1, needs: stream, gives: stream | transfer,
		typ: "*~pooledReader", literal: `&~pooledReader{^r: $in}`, after: printCount,
		decl: counting("^pooledReader", "io.Reader", "Read") + `

			func (c *^pooledReader) WriteTo(w io.Writer) (int64, error) {
				return io.CopyBuffer(w, struct{ io.Reader }{c}, make([]byte, 128<<10))
			}`,
	},
	{
		name: "WriteTo in slices", weight: 1, needs: stream, gives: stream | transfer,
		typ: "*~slicedReader", literal: `&~slicedReader{^r: $in}`, after: printCount,
		decl: counting("^slicedReader", "io.Reader", "Read") + `

			func (c *^slicedReader) WriteTo(w io.Writer) (total int64, err error) {
				for err == nil {
					var n int64
					n, err = io.CopyN(w, c.^r, 1<<20)
					c.^n += n
					total += n
				}
				if err == io.EOF { err = nil }
				return total, err
			}`,
	},
	{
		name: ifLarge, weight: 1, needs: stream, gives: stream,
		decl: counting("^countingReader", "io.Reader", "Read"),
		code: `var $out io.Reader = $in
			if e.Size > 1<<10 { $out = &~countingReader{^r: $out} }`,
	},
	{
		name: "spares files", weight: 2, needs: stream, gives: stream, shows: stream,
		code: `$out := ~observed($in)`,
		decl: `func ^observed(r io.Reader) io.Reader {
				if _, ok := r.(*os.File); ok { return r }
				return &observedReader{^r: r}
			}

			` + counting("observedReader", "io.Reader", "Read"),
	},
	{
		name: "embeds the concrete type", weight: 8, needs: concrete, keeps: methods,
		typ: "~namedSource", literal: `~namedSource{$embedded: $in, ^label: "source"}`,
		decl: `type ^namedSource struct {
				$T
				^label string
			}`,
	},
	{
		name: "counts over the concrete type", weight: 3, needs: concrete, keeps: methods,
		typ: "*~countedSource", literal: `&~countedSource{$embedded: $in}`, after: printCount,
		decl: embedCounting("^countedSource", "$T", "$embedded", "Read"),
	},
	{
		name: "Read and SyscallConn", weight: 5, needs: descriptor, gives: stream | descriptor,
		typ: "~rawReader", literal: `~rawReader{^r: $in}`,
		decl: `type ^rawReader struct{ ^r $T }

			func (r ^rawReader) Read(b []byte) (int, error) { return r.^r.Read(b) }

			func (r ^rawReader) SyscallConn() (syscall.RawConn, error) { return r.^r.SyscallConn() }`,
	},
	{
		name: "counting conn", weight: 4, needs: conn, gives: stream | conn | closer,
		typ: "*~inboundConn", literal: `&~inboundConn{Conn: $in}`, after: printCount,
		decl: embedCounting("^inboundConn", "net.Conn", "Conn", "Read"),
	},
	{
		name: "sniffed conn", weight: 3, needs: conn, gives: stream | conn | closer,
		code: `hello$id := make([]byte, 8)
			if _, err := io.ReadFull($in, hello$id); err != nil { return err }
			$out := &~sniffedConn{Conn: $in, ^prefix: hello$id}`,
		decl: `type ^sniffedConn struct {
				net.Conn
				^prefix []byte
			}

			func (c *^sniffedConn) Read(b []byte) (int, error) {
				if len(c.^prefix) > 0 {
					n := copy(b, c.^prefix)
					c.^prefix = c.^prefix[n:]
					return n, nil
				}
				return c.Conn.Read(b)
			}`,
	},
	{
		name: "idle timeout", weight: 2, needs: conn, gives: stream | conn | closer,
		typ: "~idleConn", literal: `~idleConn{Conn: $in}`,
		decl: `type ^idleConn struct{ net.Conn }

			func (c ^idleConn) Read(b []byte) (int, error) {
				if err := c.SetReadDeadline(time.Now().Add(time.Minute)); err != nil { return 0, err }
				return c.Conn.Read(b)
			}`,
	},
	{
		name: "cancellable", weight: 1, needs: stream, gives: stream,
		typ: "~contextReader", literal: `~contextReader{^ctx: context.Background(), ^r: $in}`,
		decl: `type ^contextReader struct {
				^ctx context.Context
				^r io.Reader
			}

			func (c ^contextReader) Read(b []byte) (int, error) {
				if err := c.^ctx.Err(); err != nil { return 0, err }
				return c.^r.Read(b)
			}`,
	},
	{
		name: "checksum", weight: 1, needs: stream, gives: stream,
		typ: "*~checksumReader", literal: `&~checksumReader{^r: $in}`, after: `fmt.Println("checksum", $out.^sum)`,
		decl: `type ^checksumReader struct {
				^r io.Reader
				^sum uint32
			}

			func (c *^checksumReader) Read(b []byte) (int, error) {
				n, err := c.^r.Read(b)
				c.^sum = crc32.Update(c.^sum, crc32.IEEETable, b[:n])
				return n, err
			}`,
	},
}

// counting declares a type that counts the bytes of a method of its field r or w.
func counting(name, inner, method string) string {
	field := map[string]string{"Read": "^r", "Write": "^w"}[method]
	return embedCounting(name, field+" "+inner, field, method)
}

// embedCounting is like counting, for a field that is declared as given.
func embedCounting(name, declared, field, method string) string {
	return `type ` + name + ` struct {
		` + declared + `
		^n int64
	}

	func (c *` + name + `) ` + method + `(b []byte) (int, error) {
		n, err := c.` + field + `.` + method + `(b)
		c.^n += int64(n)
		return n, err
	}`
}
