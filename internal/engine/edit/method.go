package edit

import (
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// methodText is a template for the new methods, with the holes of [Code].
const methodText = `
{{- define "descriptor" -}}
// SyscallConn offers the descriptor beneath, so that the kernel can move the bytes. Such a copy does not call {{.Side.Basic}}.
func ({{.Self}} {{.Receiver}}) SyscallConn() ($syscall.RawConn, error) {
{{- if .Assert}}
	if ${conn inner}, ${ok} := {{.Inner}}.($syscall.Conn); ${ok} {
		return ${conn inner}.SyscallConn()
	}
	return nil, $syscall.EINVAL
{{- else}}
	return {{.Inner}}.SyscallConn()
{{- end}}
}
{{- end}}

{{- define "head"}}
	{{- /* The first bytes, or those while a test holds, take the old way. */}}
	const ${headSize} = 4 << 10
	{{- if .While}}
	var ${total} int64
	for {{if .Head}}${total} == 0 || {{end}}{{or_ .While}} {
		$N, $ERR := {{.Own "${headSize}"}}
		if ${total} += $N; $ERR != nil || $N < ${headSize} {
			return ${total}, $ERR
		}
	}
	{{- else}}
	{{.Total}}, $ERR := {{.Own "${headSize}"}}
	if $ERR != nil || {{.Total}} < ${headSize} {
		return {{.Total}}, $ERR
	}
	{{- end}}
{{- end}}

{{- define "slices"}}
	const ${sliceSize} = {{sliceSize}}
	{{- if not .HasHead}}
	var ${total} int64
	{{- end}}
	{{- if .Writes}}
	// Only one limit is seen through, so take off the caller's.
	${rest}, ${ok} := {{.Arg}}.(*$io.LimitedReader)
	if !${ok} {
		${rest} = &$io.LimitedReader{R: {{.Arg}}, N: $math.MaxInt64}
	}
	for ${rest}.N > 0 {
		{{- if .HasMin}}
		${size} := min(${rest}.N, ${sliceSize})
		{{- else}}
		${size} := ${rest}.N
		if ${size} > ${sliceSize} {
			${size} = ${sliceSize}
		}
		{{- end}}
		{{- lines .Before}}
		$N, $ERR := $io.Copy({{.Inner}}, $io.LimitReader(${rest}.R, ${size}))
		${total}, ${rest}.N = ${total}+$N, ${rest}.N-$N
		{{- lines .After}}
		if $ERR != nil || $N < ${size} {
			return ${total}, $ERR
		}
	}
	return ${total}, nil
	{{- else}}
	for {
		{{- lines .Before}}
		$N, $ERR := $io.Copy({{.Arg}}, $io.LimitReader({{.Inner}}, ${sliceSize}))
		${total} += $N
		{{- lines .After}}
		{{- if .Tail}}
		if $ERR == nil && $N < ${sliceSize} {
			$N, $ERR = {{.Own ""}} // so that Read sees the end
			return ${total} + $N, $ERR
		}
		if $ERR != nil {
		{{- else}}
		if $ERR != nil || $N < ${sliceSize} {
		{{- end}}
			return ${total}, $ERR
		}
	}
	{{- end}}
{{- end}}

{{- if .Descriptor}}{{template "descriptor" .}}{{else -}}
// {{.Name}} {{if .Sliced}}hands on the copy in slices, so that the kernel can move the bytes, and does the work of {{.Side.Basic}} for each
{{- else if .HasHead}}passes the first bytes through {{.Side.Basic}} and hands on the rest, so that the kernel can move them
{{- else}}copies straight {{if .Writes}}to{{else}}from{{end}} the stream beneath, so that the kernel can move the bytes{{end}}.
func ({{.Self}} {{.Receiver}}) {{.Name}}({{.Arg}} $io.{{if .Writes}}Reader{{else}}Writer{{end}}) (int64, error) {
	{{- if .Unless}}
	if {{or_ .Unless}} {
		return {{.Own ""}}
	}
	{{- end}}
	{{- if .HasHead}}{{template "head" .}}{{end}}
	{{- if .Sliced}}{{template "slices" .}}
	{{- else if or .HasHead .After}}
	$N, $ERR := {{.Forward}}
	{{- lines .After}}
	return {{if .HasHead}}{{.Total}} + {{end}}$N, $ERR
	{{- else}}
	return {{.Forward}}
	{{- end}}
}
{{- end}}`

var methodTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"sliceSize": func() remedy.Code { return remedy.SliceSize },
		"or_":       func(tests []remedy.Code) remedy.Code { return Join(tests, " || ") },
		"lines":     func(lines []remedy.Code) remedy.Code { return Join(append([]remedy.Code{""}, lines...), "\n") },
	}).Parse(string(Code(methodText))))
})

var hole = regexp.MustCompile(`\$\{[\w ]+\}|\$[a-z/]+\.|\$N\b|\$ERR\b|\$[0-9]`)

// Code returns the code for a text in which ${a b} is a variable with those names to choose from,
// $pkg. is a qualifier, $N and $ERR are the results of a copy, and $1 is the first argument.
func Code(text string, args ...remedy.Code) remedy.Code {
	return remedy.Code(hole.ReplaceAllStringFunc(text, func(s string) string {
		switch {
		case s == "$N":
			return string(remedy.Count)
		case s == "$ERR":
			return string(remedy.Err)
		case s[1] == '{':
			return string(remedy.Local(s[2 : len(s)-1]))
		case s[1] <= '9':
			return string(args[s[1]-'1'])
		}
		return string(remedy.Qualifier(s[1 : len(s)-1]))
	}))
}

// Join is strings.Join for code.
func Join(parts []remedy.Code, sep remedy.Code) (all remedy.Code) {
	for i, part := range parts {
		if i > 0 {
			all += sep
		}
		all += part
	}
	return all
}

// A recipe gives the template what it asks of a method.
type recipe struct{ *remedy.Method }

func (m recipe) Writes() bool  { return m.Side == stream.Destination }
func (m recipe) HasHead() bool { return m.Head || len(m.While) > 0 }

func (m recipe) Arg() remedy.Code {
	return [...]remedy.Code{remedy.Local("w", "dst"), remedy.Local("r", "src")}[m.Side]
}

// Total is the count of the bytes so far.
func (m recipe) Total() remedy.Code {
	if m.Sliced || len(m.While) > 0 {
		return remedy.Local("total")
	}
	return remedy.Local("head")
}

// Forward is the copy that leaves out the wrapper.
func (m recipe) Forward() remedy.Code {
	return Code([...]string{"$io.Copy($1, $2)", "$io.Copy($2, $1)"}[m.Side], m.Arg(), m.Inner)
}

// Own is a copy through the type's own Read or Write, of all the bytes if there is no limit.
func (m recipe) Own(limit string) remedy.Code {
	dst, src := m.Arg(), m.Self
	if m.Writes() {
		dst, src = Code("struct{ $io.Writer }{$1}", m.Self), m.Arg()
	} else if limit == "" {
		src = Code("struct{ $io.Reader }{$1}", src)
	}
	if limit != "" {
		src = Code("$io.LimitReader($1, $2)", src, remedy.Code(limit))
	}
	return Code("$io.Copy($1, $2)", dst, src)
}

func method(m *remedy.Method) remedy.Code {
	var out strings.Builder
	if err := methodTemplate().Execute(&out, recipe{m}); err != nil {
		panic(err)
	}
	return remedy.Code(out.String())
}
