package progen

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A detour puts a wrapper on a stream behind the back of the code that copies it. The stream is left in
// a place, a second pointer to the place goes by some courier, and the wrapper is stored through that.

// A place is where a stream waits. $p is the pointer to it that the program keeps, of type $P, and $q the other.
type place struct{ name, decl, typ, make, change, read string }

var places = []place{
	{name: "variable", typ: `*$T`, make: `$p := new($T); *$p = $in`, change: `*$q = ` + hidden, read: `*$p`},
	{
		name: "field", decl: `type job$id struct{ stream $T }`, typ: `*job$id`,
		make: `$p := &job$id{$in}`, change: `$q.stream = ` + hidden, read: `$p.stream`,
	},
	{
		name: "struct", decl: `type job$id struct{ stream $T }`, typ: `*job$id`,
		make: `$p := &job$id{$in}`, change: `*$q = job$id{` + hidden + `}`, read: `$p.stream`,
	},
	{
		name: "linked field", decl: `type job$id struct{ next *job$id; stream $T }`, typ: `*job$id`,
		make: `$p := &job$id{next: &job$id{stream: $in}}`, change: `$q.next.stream = ` + hidden, read: `$p.next.stream`,
	},
	{
		name: "setter", decl: "type job$id struct{ stream $T }\n\nfunc (j *job$id) set(v $T) { j.stream = v }", typ: `*job$id`,
		make: `$p := &job$id{$in}`, change: `$q.set(` + hidden + `)`, read: `$p.stream`,
	},
	{name: "element", typ: `[]$T`, make: `$p := []$T{$in}`, change: `$q[0] = ` + hidden, read: `$p[0]`},
	{name: "entry", typ: `map[string]$T`, make: `$p := map[string]$T{"a": $in}`, change: `$q["a"] = ` + hidden, read: `$p["a"]`},
	{
		name: "closure", typ: `func($T)`,
		make: `var held$id $T = $in; $p := func(v $T) { held$id = v }`, change: `$q(` + hidden + `)`, read: `held$id`,
	},
	{
		name: "flag", typ: `*options$id`,
		decl: "type options$id struct{ count bool }\n\nfunc (o *options$id) apply(v $T) $T {\nif o.count { return struct{ $T }{v} }\nreturn v\n}",
		make: `$p := new(options$id)`, change: `$q.count = true`, read: `$p.apply($in)`,
	},
}

const hidden = `$T(struct{ $T }{$in})`

// A courier takes $p to where $change is made, as $q.
type courier struct{ name, decl, code string }

var couriers = []courier{
	{name: "list", code: `l$id := list.New(); l$id.PushBack($p); $q := l$id.Front().Value.($P); $change`},
	{name: "sync.Map", code: `var m$id sync.Map; m$id.Store(1, $p); m$id.Range(func(_, v any) bool { $q := v.($P); $change; return true })`},
	{name: "atomic.Value", code: `var v$id atomic.Value; v$id.Store($p); $q := v$id.Swap($p).($P); $change`},
	{name: "reflection", code: `$q := reflect.ValueOf($p).Interface().($P); $change`},
	{name: "slice of any", code: `for _, v := range []any{$p} { $q := v.($P); $change }`},
	{name: "iterator", code: `for $q := range maps.Values(map[int]$P{1: $p}) { $change }`},
	{name: "search", code: `_ = slices.ContainsFunc([]$P{$p}, func($q $P) bool { $change; return true })`},
	{name: "context", code: `$q := context.WithoutCancel(context.WithValue(context.Background(), 1, $p)).Value(1).($P); $change`},
	{name: "panic", code: `func() { defer func() { $q := recover().($P); $change }(); panic($p) }()`},
	{
		name: "worker",
		code: `c$id, done$id := make(chan $P), make(chan bool)
			go func() { $q := <-c$id; $change; close(done$id) }()
			c$id <- $p
			<-done$id`,
	},
	{name: "timer", code: `done$id := make(chan bool); time.AfterFunc(0, func() { $q := $p; $change; close(done$id) }); <-done$id`},
	{
		name: "error", decl: "type failure$id struct{ at $P }\n\nfunc (failure$id) Error() string { return \"\" }",
		code: `var f$id failure$id; errors.As(errors.Join(failure$id{$p}), &f$id); $q := f$id.at; $change`,
	},
	{
		name: "String method", decl: "type lazy$id func()\n\nfunc (f lazy$id) String() string { f(); return \"\" }",
		code: `_ = fmt.Sprint(lazy$id(func() { $q := $p; $change }))`,
	},
	{name: "package variable", decl: `var last$id any`, code: `last$id = $p; $q := last$id.($P); $change`},
	{name: "failure", code: `if _, err := os.Stat(""); err != nil { $q := $p; $change }`},
}

// detours has a wrapper for each place and courier.
var detours = func() (all []part) {
	for _, p := range places {
		for _, c := range couriers {
			fill := func(code string) string {
				code = strings.ReplaceAll(code, "$change", p.change)
				return strings.NewReplacer("$p", "p$id", "$q", "q$id", "$P", p.typ).Replace(code)
			}
			all = append(all, part{
				name: p.name + " by " + c.name, needs: stream, gives: stream,
				decl: fill(strings.TrimSpace(p.decl + "\n\n" + c.decl)), code: fill(p.make + "\n" + c.code + "\n$out := " + p.read),
			})
		}
	}
	return all
}()

// Deceptive returns a program with a detour, which costs it the kernel path. It has no other wrapper, and up to two routes on each side.
func Deceptive(seed uint64) Program {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	for {
		p := Random(g.Uint64())
		for dir, side := range []*Side{&p.Source, &p.Destination} {
			isWrapper := func(s Step) bool {
				_, err := find(s.Name, wrappers[dir])
				return err == nil
			}
			*side = append((*side)[:1], slices.DeleteFunc((*side)[1:], isWrapper)...)
		}
		side := []*Side{&p.Source, &p.Destination}[g.IntN(2)]
		*side = slices.Insert(*side, 1+g.IntN(len(*side)), Step{Name: detours[seed%uint64(len(detours))].name})
		if p.fits() {
			return p
		}
	}
}
