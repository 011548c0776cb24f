package progen

import "strings"

// Mark ends each line of a program on which the payload's copy is made or called.
const Mark = "// payload"

// A copier is a way to copy. Its code ends in a return of an error, and has the
// holes $dst, $src, $size and $req.
type copier struct {
	name     string
	weight   int
	src, dst view
	code     string
}

func (c copier) usesZeroCopy() bool { return strings.HasPrefix(c.name, "zerocopy.") }

const printAndReturn = Mark + `
	fmt.Println("copied", n)
	return err`

var copiers = []copier{
	{"io.Copy", 20, stream, stream, `n, err := io.Copy($dst, $src)` + printAndReturn},
	{"io.CopyN", 6, stream, stream, `n, err := io.CopyN($dst, $src, $size)` + printAndReturn},
	{"io.CopyBuffer", 4, stream, stream, `n, err := io.CopyBuffer($dst, $src, make([]byte, 64<<10))` + printAndReturn},
	{"ReadFrom", 4, stream, transfer, `n, err := $dst.ReadFrom($src)` + printAndReturn},
	{"WriteTo", 4, transfer, stream, `n, err := $src.WriteTo($dst)` + printAndReturn},
	{"http.ServeContent", 60, seeker, response, `http.ServeContent($dst, $req, "payload.bin", time.Time{}, $src)` + Mark + `
		return nil`},
	{"PUT", 1, stream, url, `put, err := http.NewRequest(http.MethodPut, $dst, $src)` + Mark + orReturn + `put.ContentLength = $size
		reply, err := http.DefaultClient.Do(put)` + Mark + orReturn + `return reply.Body.Close()`},
	{"loop", 1, stream, stream, loop(Mark, "")},
	{"zerocopy.Copy", 3, stream, stream, `n, err := zerocopy.Copy($dst, $src)` + printAndReturn},
	{"zerocopy.CopyN", 1, stream, stream, `n, err := zerocopy.CopyN($dst, $src, $size)` + printAndReturn},
	{"zerocopy.Reply", 10, seeker, response, `http.ServeContent(zerocopy.Reply($dst), $req, "payload.bin", time.Time{}, $src)` + Mark + `
		return nil`},
	{"zerocopy.Move", 1, stream, stream, loop("", `if n == len(buf) {
			if _, err := zerocopy.Move($dst, $src); err != nil {`+Mark+`
				return err
			}
		}`)},
}

// loop returns a copy loop with a mark on its own lines, whose body ends in last.
func loop(mark, last string) string {
	return `buf := make([]byte, 32<<10)
		for {` + mark + `
			n, err := $src.Read(buf)` + mark + `
			if n > 0 {
				if _, err := $dst.Write(buf[:n]); err != nil {` + mark + `
					return err
				}
			}
			if err == io.EOF { return nil }` + orReturn + last + `}`
}

// inline is the site that needs no declarations.
const inline = "inline"

// A site's code defines the error $out. It and the declarations have more holes:
//
//	$here           the copy, of the caller's own variables
//	$copy           the copy, of $params
//	$copyFields     the copy, of the $fields of a receiver j
//	$args, $names   what to pass for $params: from the caller, and from $params
var sites = []part{
	{name: inline, weight: 10},
	{
		name: "helper", weight: 6,
		decl: `func ^send($params) error {
			$copy
		}`,
		code: `$out := ~send($args)` + Mark,
	},
	{
		name: "two helpers", weight: 3,
		decl: `func ^deliver($params) error {
			if err := pump($names); err != nil { return fmt.Errorf("deliver: %w", err) }
			return nil
		}

		func pump($params) error {
			$copy
		}`,
		code: `$out := ~deliver($args)` + Mark,
	},
	{
		name: "method", weight: 4,
		decl: `type ^job struct {
			$fields
		}

		func ^newJob($params) *^job { return &^job{$names} }

		func (j *^job) ^run() error {
			$copyFields
		}`,
		code: `$out := ~newJob($args).^run()` + Mark,
	},
	{
		name: "interface method", weight: 3,
		decl: `type ^transport interface{ Send($params) error }

		type direct struct{}

		func (direct) Send($params) error {
			$copy
		}

		func ^newTransport() ^transport { return direct{} }`,
		code: `$out := ~newTransport().Send($args)` + Mark,
	},
	{
		name: "function value", weight: 2,
		decl: `func ^sender(name string) func($params) error {
			return func($params) error {
				log.Print("sending ", name)
				$copy
			}
		}`,
		code: `send := ~sender("payload")
			$out := send($args)` + Mark,
	},
	{
		name: "closure", weight: 3,
		code: `attempt := func() error {
				$here
			}
			$out := attempt()`,
	},
	{
		name: "goroutine", weight: 3,
		decl: `func ^relay(done chan<- error, $params) { done <- pump($names) }

		func pump($params) error {
			$copy
		}`,
		code: `done := make(chan error)
			go ~relay(done, $args)` + Mark + `
			$out := <-done`,
	},
}
