package fix_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes a Read, a Write or a copy loop with random statements around the inner call.
// They count, test and set the fields of a state, which the program prints when the copy is over.
type generator struct {
	*rand.Rand
	count  string   // the expression for the count, if there is one so far
	exits  []string // the statements that end the copy from here
	locals []string
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// oneOf runs one of some functions.
func (g *generator) oneOf(choices ...func() string) string { return choices[g.IntN(len(choices))]() }

func (g *generator) size() string {
	return g.pick("4096", "32768", "65536", "100000", "300001", "524288", "9000000")
}

func (g *generator) variable() string {
	return g.pick(append([]string{"c.total", "c.total", "c.left", "c.max", "c.a", "c.b", "c.at.Load()"}, g.locals...)...)
}

func (g *generator) operand() string {
	if g.count != "" && g.IntN(3) == 0 {
		return g.count
	}
	return g.variable()
}

func (g *generator) number() string {
	return g.oneOf(g.operand, g.operand, g.operand,
		func() string { return "int64(" + g.size() + ")" },
		func() string { return g.pick("min(", "max(") + g.operand() + ", " + g.operand() + ")" },
		func() string { return "(" + g.operand() + g.pick(" / ", " % ", " * ") + g.pick("2", "1000") + ")" },
		func() string { return "(" + g.operand() + g.pick(" + ", " - ") + g.operand() + ")" })
}

func (g *generator) test() string {
	if g.IntN(3) == 0 {
		return g.pick("c.on", "!c.on", "c.f", "!c.f", "c.g", "!c.g", "c.tell != nil", "c.over()")
	}
	return g.number() + g.pick(" < ", " <= ", " > ", " >= ", " == ", " != ") + g.pick(g.size(), "0", "c.max", g.variable())
}

func (g *generator) condition() string {
	return g.oneOf(g.test, g.test, g.test, func() string { return g.test() + g.pick(" && ", " || ") + g.test() })
}

func (g *generator) statement(depth int) string {
	switch kind := g.IntN(10); {
	case kind < 3 && g.count != "":
		return fmt.Sprintf(g.pick("c.total += %s", "c.left -= %s", "c.at.Add(%s)", "c.add(%s)", "c.tell(%s)",
			"c.total = c.total + %s", "c.mu.Lock(); c.a += %s; c.mu.Unlock()"), g.count)
	case kind < 4:
		return g.pick("c.f = true", "c.g = true", "c.g = c.f", "c.f = !c.f", "c.once.Do(func() { c.tell(7) })", "c.g = "+g.condition())
	case kind < 5:
		return g.pick("c.a", "c.b", "c.total", "c.left") + g.pick(" = ", " = ", " += ", " -= ") + g.number()
	case kind < 6 && depth == 0:
		name, value := fmt.Sprint("v", len(g.locals)), g.number()
		g.locals = append(g.locals, name)
		return fmt.Sprintf("%s := %s; _ = %[1]s", name, value)
	case kind < 8 || depth == 2:
		return fmt.Sprintf("if %s { %s }", g.condition(), g.pick(g.exits...))
	}
	form := g.pick("if %s { %s } else { %s }", "switch { case %s: %s\ndefault: %s }")
	return fmt.Sprintf(form, g.condition(), g.block(depth+1), g.block(depth+1))
}

func (g *generator) block(depth int) string {
	var list []string
	for range g.IntN(3) {
		list = append(list, g.statement(depth))
	}
	return strings.Join(list, "\n")
}

// section returns some statements, which may use a count and leave in some ways.
func (g *generator) section(count string, exits ...string) string {
	g.count, g.exits = count, exits
	return g.block(0)
}

// clamp returns the statements that may cut buf short at a quota, and what Read or Write is then given.
func (g *generator) clamp(buf, whenFull string) (before, arg string) {
	room := g.pick("c.left", "c.max-c.total")
	names := strings.NewReplacer("BUF", buf, "ROOM", room)
	before, arg, _ = strings.Cut(names.Replace(g.pick(
		"|BUF", "|BUF", "|BUF", "|BUF",
		"|BUF[:min(int64(len(BUF)), ROOM)]",
		"if ROOM < int64(len(BUF)) { BUF = BUF[:ROOM] }|BUF",
		"size := int64(len(BUF)); if size > ROOM { size = ROOM }|BUF[:size]",
		"size := min(ROOM, int64(len(BUF)))|BUF[:size]",
	)), "|")
	if before+arg != buf {
		before = fmt.Sprintf("if %s <= 0 { %s }\n%s", room, whenFull, before)
	}
	return before, arg
}

func (g *generator) counting() string {
	return g.pick("c.total += int64(n)", "c.left -= int64(n)", "c.total += int64(n); c.left -= int64(n)", "")
}

// method returns the declaration of a Read or a Write of type T, on one of its fields.
func (g *generator) method(name, field string) string {
	before := g.section(g.pick("", "int64(len(p))"), "return 0, errStop", "return 0, io.EOF")
	clamp, arg := g.clamp("p", "return 0, io.EOF")
	after := g.counting() + "\n" + g.section("int64(n)", "return n, errStop", "return n, err")
	return fmt.Sprintf("func (c *T) %s(p []byte) (int, error) {\n%s\n%s\nn, err := c.%s.%[1]s(%[5]s)\n%s\nreturn n, err\n}",
		name, before, clamp, field, arg, after)
}

// loop returns the declaration of a method pump of type T.
func (g *generator) loop(bufferSize string) string {
	exits := []string{"return errStop", "return nil"}
	head, before := g.pick("", "", "c.left > 0", "c.total < c.max", g.condition()), g.section("", exits...)
	clamp, arg := g.clamp("buf", "break")
	between, after := g.section("int64(n)", exits...), g.counting()+"\n"+g.section("int64(n)", exits...)
	return fmt.Sprintf(`func (c *T) pump(dst, src *os.File) error {
		buf := make([]byte, %s)
		for %s {
			%s
			%s
			n, err := src.Read(%s)
			if err != nil { return err }
			%s
			if _, err := dst.Write(buf[:n]); err != nil { return err }
			%s
		}
		return nil
	}`, bufferSize, head, before, clamp, arg, between, after)
}

// randomCopy returns a file that adds one copy from a file to a file to the program [randomMain].
func randomCopy(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	bufferSize := g.pick("32768", "5000")
	var decl, call string
	switch g.IntN(4) {
	case 0:
		decl, call = g.method("Read", "r"), "io.CopyBuffer(dst, c, make([]byte, "+bufferSize+"))"
	case 1:
		decl, call = g.method("Write", "w"), "io.CopyBuffer(c, src, make([]byte, "+bufferSize+"))"
	default:
		decl, call = g.loop(bufferSize), "c.pump(dst, src)"
	}
	return strings.ReplaceAll(fmt.Sprintf(`package main

		import ("fmt"; "io"; "os")

		type T struct { state; r io.Reader; w io.Writer }

		%s

		func init() {
			copies[%d] = func() string {
				src, _ := os.Open("in")
				dst, _ := os.Create("out")
				defer src.Close()
				defer dst.Close()
				c := &T{r: src, w: dst}
				c.init(%s, %s)
				return fmt.Sprint(%s) + c.show()
			}
		}`, decl, seed, g.size(), g.size(), call), "T", fmt.Sprint("t", seed))
}

// randomMain prints a line for each copy: its seed, its results, its state and the checksum of what it has written.
const randomMain = `package main

import ("errors"; "fmt"; "hash/crc32"; "os"; "sync"; "sync/atomic")

var (
	errStop = errors.New("stop")
	copies  = map[int]func() string{}
)

type state struct {
	total, left, max, a, b, told int64
	at       atomic.Int64
	on, f, g bool
	tell     func(int64)
	mu       sync.Mutex
	once     sync.Once
}

func (c *state) init(left, max int64) {
	c.left, c.max, c.on = left, max, len(os.Args) > 0
	c.tell = func(n int64) { c.told += n }
}

func (c *state) add(n int64) { c.mu.Lock(); defer c.mu.Unlock(); c.total += n }
func (c *state) over() bool  { return c.total > c.max }
func (c *state) show() string {
	return fmt.Sprintf(" %v", []any{c.total, c.left, c.max, c.a, c.b, c.told, c.at.Load(), c.f, c.g})
}

func main() {
	for seed := range len(copies) {
		result := copies[seed]()
		out, _ := os.ReadFile("out")
		fmt.Println(seed, result, len(out), crc32.ChecksumIEEE(out))
	}
}
`
