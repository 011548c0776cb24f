package progen

import "strings"

// optedInWrappers returns, for one side, the wrappers that have opted in to package zerocopy.
func optedInWrappers(dir direction) []part {
	parts := []part{
		{
			name: "opted-in counter", weight: 2, needs: stream, gives: stream | optIn,
			typ: "*~gaugedRole", literal: `&~gaugedRole{Role: $in}`, after: printCount,
			decl: embedCounting("^gaugedRole", "io.Role", "Role", "Method") + `

				func (c *^gaugedRole) OptIn() (any, io.Role, func(int64)) {
					return c, c.Role, func(n int64) { c.^n += n }
				}`,
		},
		{
			name: "opted-in deadline", weight: 2, needs: conn, gives: stream | conn | closer | optIn,
			typ: "~timedRole", literal: `~timedRole{Conn: $in}`,
			decl: `type ^timedRole struct{ net.Conn }

				func (c ^timedRole) Method(b []byte) (int, error) {
					if err := c.SetMethodDeadline(time.Now().Add(time.Minute)); err != nil { return 0, err }
					return c.Conn.Method(b)
				}

				func (c ^timedRole) OptIn() (any, io.Role, func(int64)) { return c, c.Conn, nil }`,
		},
		{
			name: "opted-in context", weight: 1, needs: stream, gives: stream | optIn,
			typ: "~stoppableRole", literal: `~stoppableRole{Role: $in, ^ctx: context.Background()}`,
			decl: `type ^stoppableRole struct {
					io.Role
					^ctx context.Context
				}

				func (c ^stoppableRole) Method(b []byte) (int, error) {
					if err := c.^ctx.Err(); err != nil { return 0, err }
					return c.Role.Method(b)
				}

				func (c ^stoppableRole) OptIn() (any, io.Role, func(int64)) {
					if c.^ctx.Err() != nil { return c, nil, nil }
					return c, c.Role, nil
				}`,
		},
		{
			name: "opted-in quota", weight: 1, needs: stream, gives: stream | optIn,
			typ: "*~rationedRole", literal: `&~rationedRole{Role: $in, ^left: 1 << 30}`, after: `fmt.Println("$out has left", $out.^left)`,
			decl: `type ^rationedRole struct {
					io.Role
					^left int64
				}

				func (q *^rationedRole) Method(b []byte) (int, error) {
					if int64(len(b)) > q.^left { return 0, io.ErrShortBuffer }
					n, err := q.Role.Method(b)
					q.^left -= int64(n)
					return n, err
				}

				func (q *^rationedRole) OptIn() (any, io.Role, func(int64)) {
					return q, Limit(q.Role, q.^left), func(n int64) { q.^left -= n }
				}`,
		},
	}
	spell := [...]*strings.Replacer{
		reading: strings.NewReplacer("Role", "Reader", "Method", "Read", "OptIn", "ZeroCopySource", "Limit", "io.LimitReader"),
		writing: strings.NewReplacer("Role", "Writer", "Method", "Write", "OptIn", "ZeroCopyDestination", "Limit", "zerocopy.LimitWriter"),
	}[dir].Replace
	for i, p := range parts {
		parts[i].typ, parts[i].literal, parts[i].decl = spell(p.typ), spell(p.literal), spell(p.decl)
	}
	return append(parts, [...]part{reading: optedInPrefix, writing: optedInRecorder}[dir])
}

var optedInPrefix = part{
	name: "opted-in prefix", weight: 1, needs: stream, gives: stream | optIn,
	code: `start$id := make([]byte, 8)
		if _, err := io.ReadFull($in, start$id); err != nil { return err }
		$out := &~replayed{Reader: $in, ^start: start$id}`,
	decl: `type ^replayed struct {
			io.Reader
			^start []byte
		}

		func (r *^replayed) Read(b []byte) (int, error) {
			if len(r.^start) > 0 {
				n := copy(b, r.^start)
				r.^start = r.^start[n:]
				return n, nil
			}
			return r.Reader.Read(b)
		}

		func (r *^replayed) ZeroCopySource() (any, io.Reader, func(int64)) {
			if len(r.^start) > 0 { return r, nil, nil }
			return r, r.Reader, nil
		}`,
}

var optedInRecorder = part{
	name: "opted-in recorder", weight: 8, needs: response, gives: stream | response | optIn,
	typ: "*~trafficRecorder", literal: `&~trafficRecorder{ResponseWriter: $in}`, after: printStatus,
	decl: recorder("^trafficRecorder") + `

		func (r *^trafficRecorder) ZeroCopyDestination() (any, io.Writer, func(int64)) {
			return r, r.ResponseWriter, func(n int64) { r.^n += n }
		}`,
}
