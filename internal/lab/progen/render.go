package progen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A draft is a program that is being written.
type draft struct {
	main, library source
	body          scope    // of the function that is being written
	middleware    []string // from the outermost in
}

// A scope is the statements of a function, before and after the copy.
type scope struct{ before, after []string }

func (s scope) around(middle string) string {
	after := slices.Clone(s.after)
	slices.Reverse(after)
	return strings.Join(slices.Concat(s.before, []string{middle}, after), "\n")
}

// write composes the program, or says why its parts do not fit.
func (p Program) write() (*draft, error) {
	d := new(draft)
	// The destination comes first, since middleware runs before the handler opens a source.
	dst, err := d.side(writing, p.Destination)
	if err != nil {
		return nil, err
	}
	src, err := d.side(reading, p.Source)
	if err != nil {
		return nil, err
	}
	if src.has&dst.has&listens != 0 {
		return nil, errors.New("both ends wait for a client")
	}
	body, err := d.copy(p, dst, src)
	if err != nil {
		return nil, err
	}

	if end, _ := find(p.Destination[0].Name, destinationEnds); end.gives&response == 0 {
		d.main.declare("func Run(e rig.Env) error {\n" + body + "\n}")
		return d, nil
	}
	if p.Destination[0].Name == sizedResponse {
		body = `w.Header().Set("Content-Length", fmt.Sprint(e.Size))` + "\n" + body
	}
	handler := "mux"
	for _, name := range slices.Backward(d.middleware) {
		handler = name + "(" + handler + ")"
	}
	d.main.declare("func serve(e rig.Env, w http.ResponseWriter, req *http.Request) error {\n" + body + "\n}")
	d.main.declare(`func Run(e rig.Env) error {
		mux := http.NewServeMux()
		mux.HandleFunc("/", func(w http.ResponseWriter, req *http.Request) {
			if err := serve(e, w, req); err != nil { log.Fatal(err) }
		})
		return http.ListenAndServe(e.HTTP, ` + handler + `)
	}`)
	return d, nil
}

// side writes the steps of one side, and returns the value that they lead to.
func (d *draft) side(dir direction, side Side) (value, error) {
	if len(side) == 0 {
		return value{}, errors.New("a side has no end")
	}
	end, err := find(side[0].Name, ends[dir])
	if err != nil {
		return value{}, err
	}
	prefix := [...]string{"src", "dst"}[dir]
	suffix := [...]string{"Src", "Dst"}[dir]
	v := value{name: prefix + "0", dir: dir, endType: end.typ, has: end.gives, shows: cmp.Or(end.shows, end.gives)}
	if end.gives&response != 0 {
		v.name = "w"
	}
	d.emit(end, side[0], "$out", v.name, "$id", suffix)

	for i, step := range side[1:] {
		p, err := find(step.Name, wrappers[dir], routes, detours)
		if err != nil {
			return value{}, err
		}
		if v.has&p.needs != p.needs {
			return value{}, fmt.Errorf("%s does not fit on %v", step.Name, side[:i+1])
		}
		name, id := fmt.Sprint(prefix, i+1), fmt.Sprint(suffix, i+1)
		switch {
		case p.name == middleware:
			v = d.nextHandler(v, "layer"+id)
		case p.gives|p.keeps == 0: // a route
			d.emit(p, step, append(typeHoles(v.typeOf(v.natural())), "$in", v.name, "$out", name, "$id", id)...)
			v = v.passed(name)
		default:
			v = d.wrap(v, p, step, name, id)
		}
	}
	return v, nil
}

// nextHandler makes middleware of what has been written so far.
func (d *draft) nextHandler(v value, name string) value {
	d.main.declare("func " + name + `(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		` + d.body.around("next.ServeHTTP("+v.name+", req)") + "\n})\n}")
	d.body = scope{}
	d.middleware = append(d.middleware, name)
	return v.passed("w")
}

func (d *draft) wrap(in value, p part, step Step, name, id string) value {
	out := in
	out.name, out.has = name, p.gives|in.has&(p.keeps|aboutEnd)
	out.shows = cmp.Or(p.shows, out.has)
	takes := p.needs &^ aboutEnd
	holes := typeHoles(in.typeOf(takes))

	switch {
	case p.literal == "":
	case step.Style == Literal:
		p.code = "$out := " + p.literal
	default:
		result, constructor := p.typ, "new"+capitalize(strings.Trim(strings.TrimSuffix(p.typ, "[io.Reader]"), "*~"))
		if step.Style == Opaque {
			out = out.passed(name)
			result, constructor = out.typeOf(out.natural()), "wrap"+strings.TrimPrefix(constructor, "new")
			p.decl, p.literal, p.after = private(p.decl), private(p.literal), ""
		}
		d.declare(step, fill(fmt.Sprintf("func ^%s(inner $T) %s {\nreturn %s\n}", constructor, result, p.literal),
			append(holes, "$in", "inner")...))
		p.code = "$out := ~" + constructor + "($in)"
	}
	d.emit(p, step, append(holes, "$in", in.as(takes), "$out", name, "$id", id)...)
	return out
}

// copy returns the body of the function that the draft has reached.
func (d *draft) copy(p Program, dst, src value) (string, error) {
	i := slices.IndexFunc(copiers, func(c copier) bool { return c.name == p.Copier })
	if i < 0 {
		return "", fmt.Errorf("no copier is named %q", p.Copier)
	}
	c := copiers[i]
	if src.has&c.src == 0 || dst.has&c.dst == 0 {
		return "", fmt.Errorf("%s does not fit these ends", c.name)
	}
	site, err := find(p.Site.Name, sites)
	if err != nil {
		return "", err
	}

	here := fill(c.code, "$dst", dst.as(c.dst), "$src", src.as(c.src), "$size", "e.Size", "$req", "req")
	if site.name == inline {
		last := strings.LastIndex(here, "\n")
		if len(d.body.after) == 0 || strings.Contains(here[last:], "return") {
			return d.body.around(here[:last]) + here[last:], nil
		}
		// The copy returns from its middle, and there is more to do.
		site.code = "$out := func() error {\n$here\n}()"
	}
	within := func(prefix string) string {
		return fill(c.code, "$dst", dst.passed(prefix+"dst").as(c.dst), "$src", src.passed(prefix+"src").as(c.src),
			"$size", prefix+"size", "$req", prefix+"req")
	}
	var params, names, args []string
	for _, operand := range []struct{ name, typ, arg string }{
		{"dst", dst.typeOf(dst.natural()), dst.name},
		{"src", src.typeOf(src.natural()), src.name},
		{"size", "int64", "e.Size"},
		{"req", "*http.Request", "req"},
	} {
		if strings.Contains(c.code, "$"+operand.name) {
			params = append(params, operand.name+" "+operand.typ)
			names, args = append(names, operand.name), append(args, operand.arg)
		}
	}
	d.emit(site, p.Site, "$out", "copyErr", "$here", here, "$copyFields", within("j."), "$copy", within(""),
		"$params", strings.Join(params, ", "), "$fields", strings.Join(params, "\n"),
		"$names", strings.Join(names, ", "), "$args", strings.Join(args, ", "))
	return d.body.around("") + "\nreturn copyErr", nil
}

// emit adds a part's declarations and statements, with its holes filled.
func (d *draft) emit(p part, step Step, holes ...string) {
	d.declare(step, fill(p.decl, holes...))
	if p.code != "" {
		d.body.before = append(d.body.before, step.outside(fill(p.code, holes...)))
	}
	if p.after != "" {
		d.body.after = append(d.body.after, step.outside(fill(p.after, holes...)))
	}
}

func (d *draft) declare(step Step, decl string) {
	if step.Library {
		d.library.declare(exported(decl, ""))
	} else {
		d.main.declare(private(decl))
	}
}

// outside resolves the names of a step for use in the main package.
func (s Step) outside(code string) string {
	if s.Library {
		return exported(code, libraryName+".")
	}
	return private(code)
}

func typeHoles(typ string) []string {
	return []string{"$T", typ, "$embedded", typ[strings.LastIndex(typ, ".")+1:]}
}

// fill replaces each hole by the text that follows it in the list.
func fill(code string, holes ...string) string {
	return strings.NewReplacer(holes...).Replace(code)
}
