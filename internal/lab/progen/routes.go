package progen

// middleware is the route from one handler to the next.
const middleware = "middleware"

// routes are the ways in which a value travels without being wrapped.
var routes = []part{
	{name: middleware, weight: 80, needs: response},
	{name: "variable", weight: 3, needs: stream, code: `var $out $T = $in`},
	{
		name: "helper", weight: 6, needs: stream,
		decl: `func ^checked$id(v $T) $T {
			if v == nil { panic("no stream") }
			return v
		}`,
		code: `$out := ~checked$id($in)`,
	},
	{
		name: "two results", weight: 3, needs: stream,
		decl: `func ^acquire$id(v $T) ($T, func()) {
			start := time.Now()
			return v, func() { log.Print("held for ", time.Since(start)) }
		}`,
		code: `$out, release$id := ~acquire$id($in)`, after: `release$id()`,
	},
	{
		name: "generic helper", weight: 2, needs: stream,
		decl: `func ^must[V any](v V, err error) V {
			if err != nil { panic(err) }
			return v
		}`,
		code: `$out := ~must[$T]($in, nil)`,
	},
	{
		name: "field", weight: 6, needs: stream,
		decl: `type ^session$id struct {
			^name string
			^stream $T
		}`,
		code: `s$id := &~session$id{^name: "payload", ^stream: $in}
			$out := s$id.^stream`,
	},
	{
		name: "nested field", weight: 3, needs: stream,
		decl: `type ^endpoint$id struct{ ^stream $T }

		type ^link$id struct{ ^control, ^data ^endpoint$id }

		func ^newLink$id(data $T) *^link$id {
			l := new(^link$id)
			l.^data.^stream = data
			return l
		}`,
		code: `$out := ~newLink$id($in).^data.^stream`,
	},
	{
		name: "setter and getter", weight: 4, needs: stream,
		decl: `type ^slot$id struct {
			mu sync.Mutex
			stream $T
		}

		func (s *^slot$id) ^set(v $T) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.stream = v
		}

		func (s *^slot$id) ^get() $T {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.stream
		}`,
		code: `var s$id ~slot$id
			s$id.^set($in)
			$out := s$id.^get()`,
	},
	{
		name: "closure", weight: 4, needs: stream,
		code: `get$id := func() $T { return $in }
			$out := get$id()`,
	},
	{
		name: "callback", weight: 3, needs: stream,
		decl: `func ^with$id(v $T, use func($T)) { use(v) }`,
		code: `var $out $T
			~with$id($in, func(v $T) { $out = v })`,
	},
	{
		name: "returned closure", weight: 2, needs: stream,
		decl: `func ^lazy$id(v $T) func() $T {
			return func() $T { return v }
		}`,
		code: `$out := ~lazy$id($in)()`,
	},
	{
		name: "interface", weight: 5, needs: stream,
		decl: `type ^provider$id interface{ Stream() $T }

		type fixed$id struct{ stream $T }

		func (f fixed$id) Stream() $T { return f.stream }

		func ^provide$id(v $T) ^provider$id { return fixed$id{v} }`,
		code: `$out := ~provide$id($in).Stream()`,
	},
	{
		name: "functional option", weight: 2, needs: stream,
		decl: `type ^config$id struct{ ^stream $T }

		func ^withStream$id(v $T) func(*^config$id) {
			return func(c *^config$id) { c.^stream = v }
		}

		func ^configure$id(options ...func(*^config$id)) *^config$id {
			c := new(^config$id)
			for _, option := range options { option(c) }
			return c
		}`,
		code: `$out := ~configure$id(~withStream$id($in)).^stream`,
	},
	{
		name: "package variable", weight: 1, needs: stream,
		decl: `var ^current$id $T`,
		code: `~current$id = $in
			$out := ~current$id`,
	},
	{
		name: "any", weight: 1, needs: stream,
		code: `var boxed$id any = $in
			$out := boxed$id.($T)`,
	},
	{
		name: "slice", weight: 1, needs: stream,
		code: `var queue$id []$T
			queue$id = append(queue$id, $in)
			$out := queue$id[0]`,
	},
	{
		name: "map", weight: 1, needs: stream,
		code: `byName$id := map[string]$T{"payload": $in}
			$out := byName$id["payload"]`,
	},
	{
		name: "channel", weight: 1, needs: stream,
		code: `ready$id := make(chan $T, 1)
			ready$id <- $in
			$out := <-ready$id`,
	},
	{
		name: "context value", weight: 1, needs: stream,
		decl: `type ^key$id struct{}`,
		code: `ctx$id := context.WithValue(context.Background(), ~key$id{}, $in)
			$out := ctx$id.Value(~key$id{}).($T)`,
	},

	// In these the value passes close to a wrapped copy of itself, which must not be taken for it.
	{
		name: "sibling field", weight: 2, needs: stream,
		decl: `type ^channels$id struct{ ^logged, ^raw $T }`,
		code: `c$id := ~channels$id{^logged: ` + decoy + `, ^raw: $in}
			$out := c$id.^raw`,
	},
	{
		name: "second instance", weight: 2, needs: stream,
		decl: `type ^peer$id struct{ ^stream $T }

		func ^newPeer$id(v $T) *^peer$id { return &^peer$id{v} }`,
		code: `data$id, control$id := ~newPeer$id($in), ~newPeer$id(` + decoy + `)
			log.Printf("control is a %T", control$id.^stream)
			$out := data$id.^stream`,
	},
	{
		name: "field replaced by a method", weight: 2, needs: stream,
		decl: `type ^client$id struct{ ^stream $T }

		func (c *^client$id) ^upgrade(v $T) { c.^stream = v }`,
		code: `c$id := &~client$id{^stream: ` + decoy + `}
			c$id.^upgrade($in)
			$out := c$id.^stream`,
	},
	{
		name: "struct copied first", weight: 1, needs: stream,
		decl: `type ^state$id struct{ ^stream $T }`,
		code: `now$id := ~state$id{^stream: $in}
			saved$id := now$id
			now$id.^stream = ` + decoy + `
			log.Printf("now a %T", now$id.^stream)
			$out := saved$id.^stream`,
	},
	{
		name: "out parameter", weight: 1, needs: stream,
		decl: `func ^restore$id(into *$T, v $T) { *into = v }`,
		code: `var $out $T = ` + decoy + `
			~restore$id(&$out, $in)`,
	},
	{
		name: "deferred result", weight: 1, needs: stream,
		decl: `func ^handshake$id(v $T) (result $T) {
			defer func() { result = v }()
			return struct{ $T }{v}
		}`,
		code: `$out := ~handshake$id($in)`,
	},
	{
		name: "unwrapped", weight: 2, needs: stream,
		decl: `type ^labelled$id struct{ $T }

		func (l ^labelled$id) Unwrap() $T { return l.$embedded }

		func ^unwrap$id(v $T) $T {
			if u, ok := v.(interface{ Unwrap() $T }); ok { return u.Unwrap() }
			return v
		}`,
		code: `$out := ~unwrap$id(~labelled$id{$in})`,
	},
}

const decoy = `struct{ $T }{$in}`
